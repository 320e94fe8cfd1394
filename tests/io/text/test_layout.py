import pytest

from latentsig.io.samples.sheets import read_sheet


@pytest.mark.parametrize("header", ["sample,arm", "mouse,arm", ",arm"])
@pytest.mark.parametrize("title", ["", "Liver study, second batch\n", "Sample sheet for the study, 2021\n\n"])
def test_a_title_with_a_comma_above_two_columns(title, header, write, journal):
    table = read_sheet(write("s.csv", f"{title}{header}\nS1,rare\nS2,b\nS3,b\nS4,c\n"), journal).table
    assert list(table["arm"]) == ["rare", "b", "b", "c"]


def test_an_unusual_first_sample_is_not_a_header(write, journal):
    table = read_sheet(write("s.csv", "Sample ID,Study arm\npool,none\nS2,b\nS3,b\nS4,c\n"), journal).table
    assert list(table["Sample ID"]) == ["pool", "S2", "S3", "S4"]
