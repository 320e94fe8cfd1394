"""A page only shows what its result owns."""

import json
from dataclasses import replace

from latentsig.report import discover


def test_a_page_without_blocks_loses_no_table_caution_or_finding(discovered, tmp_path, monkeypatch):
    discovered.save(tmp_path / "whole")
    monkeypatch.setattr(discover, "_sections", lambda found: [])
    bare = replace(discovered)
    bare.save(tmp_path / "bare")
    assert not bare.page.sections

    files = [path.name for path in (tmp_path / "whole").glob("[!.]*.*") if path.name != "report.html"]
    assert {f"{name}.tsv" for name in discovered.tables} < set(files)
    for name in files:
        assert (tmp_path / "bare" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    assert json.loads((tmp_path / "bare" / "summary.json").read_text())["cautions"] == discovered.cautions
