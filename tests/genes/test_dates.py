from latentsig.genes.dates import repair_dates


def test_dates_are_repaired_where_there_is_one_answer_and_flagged_where_two(journal):
    genes = repair_dates(["2-Sep", "Sep-09", "2024-03-05", "1-Mar", "1-Mar", "HLA-A"], journal)
    assert genes == ["SEPT2", "SEPT9", "MARCH5", "1-Mar", "1-Mar (2)", "HLA-A"]
    assert "MARCH1 or MARC1" in journal.cautions[0]
