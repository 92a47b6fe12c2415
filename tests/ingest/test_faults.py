import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import ingesting
import pytest

from quoth import Library

FILES = 12


def text(number, edition):
    return "\n".join(
        f"Clause {n} of contract {number} sets a fee of {edition}{n} pounds. " * 6 + "End." for n in range(3)
    )


def write(docs, edition):
    docs.mkdir(exist_ok=True)
    for number in range(FILES):
        (docs / f"{number}.txt").write_text(text(number, edition).replace("\n", "\n\n"))


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    return tmp_path_factory.mktemp("docs")


@pytest.fixture(scope="module")
def forker(docs, tmp_path_factory):
    command = [sys.executable, ingesting.__file__, docs, tmp_path_factory.mktemp("warm")]
    env = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as process:
        yield process


def start(forker, folder, most_bytes=0):
    print(folder, most_bytes, sep="\t", file=forker.stdin, flush=True)
    return int(forker.stdout.readline()), (line.strip() for line in forker.stdout)


def assert_consistent(library, editions):
    database = library.store.database
    assert database.value("PRAGMA integrity_check") == "ok"
    documents = library.documents()
    for document in documents:
        number = document.document.removesuffix(".txt")
        assert library.show(document.document).text in [text(number, edition) for edition in editions]
        assert library.store.originals.path(document.sha256).exists()
    with library.store.searching() as indexes:
        by_keyword = indexes.keywords.search(["fee"], 1000)
    assert sorted(by_keyword) == [row[0] for row in database.rows("SELECT id FROM passages ORDER BY id")]
    return documents


def assert_complete(library, edition):
    assert len(assert_consistent(library, [edition])) == FILES
    assert library.store.unembedded() == 0
    with library.store.searching() as indexes:
        by_meaning = indexes.vectors.search(library.store.embedder.question("fee"), 1000)
    assert len(set(by_meaning)) == sum(document.passage_count for document in library.documents())


def test_twenty_kills_at_random_points_lose_nothing(forker, docs, tmp_path):
    chance, killed, held = random.Random(0), 0, 0
    for edition in range(1, 41):
        write(docs, edition)
        child, lines = start(forker, tmp_path)
        steps, line = chance.randint(0, FILES + 6), ""
        while steps and not line.startswith("ended"):
            steps, line = steps - 1, next(lines)
        if not line.startswith("ended"):
            time.sleep(chance.random() / 100)
            os.killpg(child, signal.SIGKILL)
            killed += next(line for line in lines if line.startswith("ended")) == "ended 9"
        documents = assert_consistent(Library(tmp_path), range(1, edition + 1))
        assert len(documents) >= held
        held = len(documents)
        if killed == 20:
            break
    assert killed == 20
    library = Library(tmp_path)
    library.ingest(docs)
    assert_complete(library, edition)


@pytest.mark.parametrize("most_bytes", [40_000, 400_000])
def test_a_full_disk_gives_a_message_and_the_next_run_resumes(forker, docs, tmp_path, most_bytes):
    write(docs, 1)
    _, lines = start(forker, tmp_path, most_bytes)
    assert str(tmp_path) in next(line for line in lines if line != "step")
    assert next(lines) == "ended 0"
    library = Library(tmp_path)
    assert_consistent(library, [1])
    library.ingest(docs)
    assert_complete(library, 1)


def test_two_ingests_at_once_with_searches_between(forker, docs, tmp_path):
    write(docs, 1)
    library = Library(tmp_path)
    _, lines = start(forker, tmp_path)
    with ThreadPoolExecutor(1) as thread:
        ours = thread.submit(library.ingest, docs)
        while not ours.done():
            for passage in library.search("fee of contract 3"):
                assert library.show(passage.document).text[passage.start : passage.end] == passage.quote
    assert {report.status for report in ours.result()} <= {"added", "unchanged"}
    assert next(line for line in lines if line != "step") == "ended 0"
    assert_complete(library, 1)
