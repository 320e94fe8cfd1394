import pytest

from latentsig import InputError
from latentsig.io.samples.sheets import read_sheet


@pytest.mark.parametrize(
    ("labels", "classes"), [("0 1 0", "aba"), ("1 2 2", "abb"), ("b a a", "baa"), ("B A A", "baa"), ("x y x", "aba")]
)
def test_cls_labels(labels, classes, write, journal):
    assert list(read_sheet(write("s.cls", f"3 2 1\n# a b\n{labels}\n"), journal).table["class"]) == list(classes)


@pytest.mark.parametrize("labels", ["1 0 0", "2 1 1", "b x x"])
def test_cls_labels_that_two_tools_read_differently(labels, write, journal):
    with pytest.raises(InputError, match=r"GSEA.*GenePattern.*Write the class names"):
        read_sheet(write("s.cls", f"3 2 1\n# a b\n{labels}\n"), journal)
