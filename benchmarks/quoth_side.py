"""Quoth with its defaults. side_by_side.py runs it, so that imports and model loading are timed too."""

import json
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

began = time.perf_counter()


def main(folder: str, questions: list[str]) -> None:
    from quoth import Library

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as thread:
        library, searchable = Library(scratch), threading.Event()
        ingest = thread.submit(library.ingest, folder, progress=lambda s: s.stage == "Embedding" and searchable.set())
        ingest.add_done_callback(lambda _: searchable.set())
        searchable.wait()
        result: dict[str, Any] = {"searchable": time.perf_counter() - began}
        library.ask(questions[0] if questions else "What is this about?", "quote")
        result["first reply"] = time.perf_counter() - began
        ingest.result()
        result["ingest"] = time.perf_counter() - began
        result["passages"] = sum(document.passage_count for document in library.documents())

        for mode in ("quote", "write"):
            answers = [library.ask(question, mode) for question in questions]
            if errors := [answer.reason for answer in answers if answer.status == "error"]:
                sys.exit(errors[0])
            result[mode] = [answer.seconds for answer in answers if answer.status == "answered"]
            result[f"{mode}, declined"] = [answer.seconds for answer in answers if answer.status == "unknown"]
        result["written"] = [answer.seconds for answer in answers if answer.trace.raw_output]
    print(json.dumps(result))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
