import numpy as np
import pytest

from latentsig.preprocess.tmm import tmm_factors


@pytest.fixture
def counts(reference):
    return reference("counts").set_index("gene").T.to_numpy(np.float32).copy()


def test_tmm_matches_edger(counts, reference):
    np.testing.assert_allclose(tmm_factors(counts), reference("tmm")["tmm"], atol=1e-8)
