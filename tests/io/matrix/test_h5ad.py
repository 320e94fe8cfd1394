import anndata
import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.wide_tables import COUNTS, GENES, SAMPLES, SIGNAL, assert_reads


def test_an_h5ad_file_without_x(tmp_path, journal):
    def saved(*layers):
        data = anndata.AnnData(obs=pd.DataFrame(index=SAMPLES), var=pd.DataFrame(index=GENES))
        for layer in layers:
            data.layers[layer] = (COUNTS if layer == "counts" else SIGNAL).T.to_numpy()
        data.write_h5ad(path := tmp_path / f"{'-'.join(layers)}_.h5ad")
        return path

    assert_reads(saved("tpm"), SIGNAL, journal)
    assert_reads(saved("abundance", "counts"), COUNTS, journal)
    with pytest.raises(InputError, match=r"X is empty.*fpkm, tpm"):
        read_cohort(saved("tpm", "fpkm"), None, journal)
    with pytest.raises(InputError, match="X is empty"):
        read_cohort(saved(), None, journal)
