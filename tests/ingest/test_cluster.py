import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from namespaces import without_network

from quoth import Library
from quoth.app import sample
from quoth.core.errors import ClusterError
from quoth.index.shards import unpack
from quoth.ingest import cluster

SCRIPT = Path(__file__).parents[1] / "support" / "two_nodes.py"


def test_two_nodes_give_the_local_library_though_one_of_them_dies(tmp_path, library):
    if not (prefix := without_network()):
        pytest.skip("Ray listens on every interface, so its test needs a network namespace")
    folder = shutil.copytree(sample.DOCUMENTS, tmp_path / "docs")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    for number in range(6):
        clauses = (f"# Clause {number}.{clause}\n\nThe fee is {clause * 7 + number} pounds.\n" for clause in range(100))
        (folder / f"terms-{number}.md").write_text("\n".join(clauses))
    local = library.ingest(folder)

    with tempfile.TemporaryDirectory() as short:  # A socket's path has little room.
        env = os.environ | {"RAY_TMPDIR": short, "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token"}
        command = [*prefix, sys.executable, "-P", SCRIPT, folder, tmp_path / "spread", tmp_path / "report"]
        subprocess.run(command, env=env | {"RAY_AUTH_TOKEN": "test"}, check=True)
    told = json.loads((tmp_path / "report").read_text())

    assert told["nobody"][0] == 1 and "Could not join the Ray cluster" in told["nobody"][1]
    reports = [(r["document"], r["status"], r["reason"]) for r in map(json.loads, told["output"].splitlines())]
    assert reports == [(r.document, r.status, r.reason) for r in local] and reports[1][1] == "failed"
    here, there = library.store.database, Library(tmp_path / "spread").store.database
    for table in ("readings", "texts", "blocks", "pages", "passages"):
        ours, theirs = ([*map(tuple, database.rows(f"SELECT * FROM {table}"))] for database in (here, there))
        assert ours == theirs
    (ids, ours), (their_ids, theirs) = (unpack(database.rows("SELECT * FROM vectors")) for database in (here, there))
    assert len(ids) > 600 and np.array_equal(ids, their_ids) and np.einsum("ij,ij->i", ours, theirs).min() > 0.999


@pytest.mark.parametrize("differs", [{"quoth": "0.0.1"}, {"revision": "another"}])
def test_a_node_that_would_give_other_results_refuses_the_work(library, differs):
    embedder = library.store.embedder
    setup = cluster._Setup(cluster.version("quoth"), embedder.name, embedder.revision, "cpu")
    assert cluster._attempt(lambda found: found.name, setup) == embedder.name
    assert isinstance(cluster._attempt(lambda found: found.name, setup._replace(**differs)), ClusterError)


@pytest.mark.parametrize("address", ["", "local", "no-port", "host:port"])
def test_an_address_that_names_no_cluster_is_refused_and_nothing_is_added(library, address):
    with pytest.raises(ClusterError, match="Could not join"):
        library.ingest(sample.DOCUMENTS, ray=address)
    assert library.documents() == []
