import gzip
import socket

import pytest

import latentsig
from latentsig import InputError
from tests.sources.answers import serve_series


def test_forbidden_is_asked_again_and_never_taken_for_absent(server):
    serve_series(server, "")
    server.routes["/www.ncbi.nlm.nih.gov/geo/download/"] = [*[403] * 5, gzip.compress(b"GeneID\tGSM1\n7157\t5\n")]
    with pytest.raises(InputError, match="status 403"):
        latentsig.fetch("GSE42568", **server.options)
    assert "raw_counts" in latentsig.fetch("GSE42568", **server.options).uses[0]


def test_an_analysis_opens_no_socket(cohort, quick, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(socket.socket, "connect", lambda *address: opened.append(address))
    latentsig.discover(*cohort, outcome="status", recipe=quick, out=tmp_path / "out")
    assert not opened
