import gzip
import io
import zipfile

import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.forms import TSV


def test_past_the_limits_is_refused(write, journal, monkeypatch):
    bomb = gzip.compress(b"gene\tA\tB\n" + (b"g" * 99 + b"\t1\t2\n") * 600_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_cohort(write("bomb.tsv.gz", bomb), None, journal)
    with pytest.raises(InputError, match="cannot be read"):
        read_cohort(write("cut.tsv.gz", gzip.compress(TSV.encode())[:-20]), None, journal)
    with zipfile.ZipFile(workbook := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/>')
    with pytest.raises(InputError, match="XFD1048576"):
        read_cohort(write("far.xlsx", workbook.getvalue()), None, journal)
    monkeypatch.setattr("latentsig.io.text.limits.ROWS", 4)
    with pytest.raises(InputError, match="exceeds the limit"):
        read_cohort(write("m.tsv", TSV), None, journal)
