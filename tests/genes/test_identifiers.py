import numpy as np
import pytest

from latentsig.genes.bundled import ncbi_table
from latentsig.genes.identifiers import describe_mapping, is_ribosomal, note_species, to_symbols


@pytest.mark.parametrize(
    ("gene", "symbol"),
    [
        ("ENSG00000141510.16", "TP53"),
        ("ENSG00000182378.14_PAR_Y", "PLCXD1"),
        ("7157", "TP53"),
        ("tp53", "TP53"),
        ("SEPT2", "SEPTIN2"),
        ("KIAA0101", "PCLAF"),
        ("DDR1 /// MIR4640", "DDR1"),
        ("TP53|7157", "TP53"),
        ("MSTRG.7|TP53", "TP53"),
        ("ENST00000269305.9|ENSG00000141510.18|-|-|TP53-201|TP53|2512|protein_coding|", "TP53"),
        ("ENSG00000141510.16_TP53", "TP53"),
        ("p53:ENSG00000141510", "TP53"),
        ("TP53 (7157)", "TP53"),
        ("MSTRG.7|7157", ""),
        ("1007_s_at", ""),
    ],
)
def test_ids_map_to_current_symbols(gene, symbol):
    assert to_symbols([gene])[0] == symbol


def test_row_numbers_and_made_up_names_are_not_taken_for_genes():
    assert not any(to_symbols([str(i) for i in range(1, 200)]))
    assert not any(to_symbols([f"g{i}" for i in range(200)]))


@pytest.mark.parametrize("size", [100, 3000])
def test_numbers_are_entrez_ids_only_if_they_match_better_than_others(size):
    random = np.random.default_rng(0)
    assert not any(to_symbols([str(i) for i in range(1001, 1001 + size)]))
    assert not any(to_symbols([str(i) for i in random.choice(np.arange(100, 9000), size, replace=False)]))
    genes = ncbi_table().to_pandas().sample(size, random_state=0)
    retired = [str(900_000_000 + i) for i in range(size // 10)]
    assert list(to_symbols([*genes["entrez"], *retired])[:size]) == list(genes["symbol"])


def test_mouse_symbols_are_said_to_be_matched_by_name(journal):
    note_species(["ACTB", "C1orf43", "tp53", "Myc"], journal)
    assert not journal.decisions
    note_species(["Actb", "Trp53", "Myc", "C3"], journal)
    assert "mouse" in journal.decisions[0] and "Actb = ACTB" in journal.decisions[0]


def test_collisions_and_the_share_mapped_are_reported():
    genes = np.array(["SEPT2", "SEPTIN2", "TP53", "nothing"], object)
    text = describe_mapping(genes, to_symbols(genes))
    assert "75%" in text and "several ids, which are kept separate: SEPTIN2" in text


def test_ribosomal_proteins_but_not_their_kinases():
    genes = np.array(["RPL13A", "RPS4X", "MRPS18A", "RPLP0", "RPS6KA1", "RPA1"])
    assert list(is_ribosomal(genes)) == [True] * 4 + [False] * 2
