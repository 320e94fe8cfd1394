import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from latentsig.io.text.files import TextFile
from tests.io.matrix.forms import TSV, assert_is_the_frame


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_encodings(encoding, write, journal):
    assert_is_the_frame(read_cohort(write("matrix.txt", TSV, encoding), None, journal))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Müller", "µg", "37 °C", "5 €"])
def test_a_short_file_whose_last_word_is_its_first_beyond_ascii(encoding, word, write):
    text = f"sample,note\nS1,a\nS2,{word}"
    assert "".join(TextFile(write("sheet.csv", text, encoding)).lines()) == text


@pytest.mark.parametrize("word", ["≥5", "β", "患者"])
def test_a_lone_sign_in_utf8_is_not_taken_for_windows_1252(word, write):
    text = f"id,x\nS0,0.00\nZ,{word}\n"
    assert "".join(TextFile(write("sheet.csv", text)).lines()) == text


def test_a_long_opening_in_ascii_may_go_on_in_utf8(write):
    text = ("a" * 1023 + "\n") * 5000 + "é\n"
    assert "".join(TextFile(write("long.txt", text)).lines()) == text


@pytest.mark.parametrize("data", [bytes(range(256)), bytes(100), b"S1,a\n" * 100 + bytes(4), b"PK\x03\x04\0\0abc"])
def test_a_binary_file_is_refused(data, write):
    with pytest.raises(InputError, match="not a text file"):
        list(TextFile(write("sheet.csv", data)).lines())
