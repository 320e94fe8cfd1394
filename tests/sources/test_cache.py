import gzip
import hashlib
from urllib.parse import urlsplit

import pytest

import latentsig
from latentsig import InputError
from latentsig.sources import client
from latentsig.sources.addresses import Addresses
from tests.sources.answers import CAPTCHA, GMT, HGNC


def test_a_new_months_listing_is_followed_and_the_last_serves_offline(server):
    folder = "/data.wikipathways.org/current/gmt/"
    for month in ("01", "02"):
        name = f"wikipathways-2025{month}10-gmt-Homo_sapiens.gmt"
        server.routes = {folder: [name.encode()], folder + name: [GMT]}
        assert latentsig.fetch("wikipathways", **server.options).files["wikipathways.gmt"].source.endswith(name)
    server.routes = {folder: [503]}
    assert "the copy of" in latentsig.fetch("wikipathways", **server.options).cautions[0]
    with pytest.raises(InputError, match="status 503"):
        latentsig.fetch("wikipathways", refresh=True, **server.options)


def test_an_old_download_is_renewed(server, tmp_path):
    server.routes[HGNC] = [b"old\n", b"new\n"]
    today = latentsig.fetch("hgnc", **server.options).files["hgnc.tsv"].date
    record = next((tmp_path / "cache").rglob("record.json"))
    record.write_text(record.read_text().replace(today, "2020-01-01"))
    latentsig.fetch("hgnc", **server.options)
    assert (tmp_path / "out" / "hgnc.tsv").read_text() == "new\n"


def test_the_cache_records_its_source_and_is_checked_before_reuse(server, tmp_path):
    server.routes[HGNC] = [429, 503, "cut", b"id\tsymbol\n"]
    record = latentsig.fetch("hgnc", **server.options).files["hgnc.tsv"]
    assert record.sha256 == hashlib.sha256(b"id\tsymbol\n").hexdigest() and record.source.endswith(HGNC)
    assert server.waits.count(7) == 2 and len(server.asked) == 4
    latentsig.fetch("hgnc", **server.options)
    assert len(server.asked) == 4
    next((tmp_path / "cache").rglob("*.txt")).write_text("damaged")
    latentsig.fetch("hgnc", **server.options)
    assert len(server.asked) == 5 and (tmp_path / "out" / "hgnc.tsv").read_text() == "id\tsymbol\n"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (404, "not found"),
        (429, "status 429"),
        ("cut", "was cut"),
        ("slow", "Timeout"),
        (CAPTCHA, "CAPTCHA"),
        (gzip.compress(GMT, mtime=0)[:-9], "cut short"),
    ],
)
def test_a_bad_answer_is_never_kept(answer, message, server, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.05 if answer == "slow" else 30)
    server.routes[urlsplit(Addresses.load(server.options["sources"]).url("gencode")).path] = [answer]
    with pytest.raises(InputError, match=message):
        latentsig.fetch("gencode", **server.options)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["sources.toml"]
