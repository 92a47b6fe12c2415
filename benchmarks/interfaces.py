"""Times each feature through Python, the command line, HTTP and the page, on a copy of a library.

    python benchmarks/interfaces.py LIBRARY QUESTIONS [-n 5]

A command starts cold each time. For the others, it gives the first call and then the median of the rest.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from measuring import QUOTH, print_table, run, shown, timed

from quoth import Library
from quoth.app.lists import read_questions

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from serving import chromium, serving
from visiting import Visit

Features = dict[str, Callable[[str], object]]

FORMATS = "xlsx", "pdf", "bundle"


def by_python(library: Library, draft: str, document: str) -> Features:
    return {
        "list the documents": lambda _: library.documents(),
        "show a document": lambda _: library.show(document),
        "add a small file": lambda text: library.upload([("python.txt", text.encode())]),
        "search": library.search,
        **{f"ask, `{mode}`": partial(library.ask, mode=mode) for mode in ("quote", "write")},
        "check a draft of 5 sentences": lambda _: library.check(draft),
        "recheck all answers": lambda _: list(library.audit.recheck()),
        **{f"export all, {kind}": lambda _, kind=kind: library.audit.export(kind) for kind in FORMATS},
    }


def by_command(folder: Path, draft: str, document: str) -> Features:
    def quoth(*arguments: object) -> object:
        return run(*QUOTH, *arguments, "--library", folder, statuses=(0, 1))

    def saved(name: str, text: str) -> Path:
        (folder.parent / name).write_text(text)
        return folder.parent / name

    return {
        "list the documents": lambda _: quoth("docs"),
        "show a document": lambda _: quoth("show", document),
        "add a small file": lambda text: quoth("ingest", saved("command.txt", text)),
        "search": partial(quoth, "search"),
        **{f"ask, `{mode}`": partial(quoth, "ask", "--mode", mode) for mode in ("quote", "write")},
        "check a draft of 5 sentences": lambda _: quoth("check", saved("draft.md", draft)),
        "recheck all answers": lambda _: quoth("recheck"),
        **{
            f"export all, {kind}": lambda _, kind=kind: quoth("export", "--format", kind, "-o", folder.parent / kind)
            for kind in FORMATS
        },
    }


def by_http(client: httpx.Client, draft: str, document: str) -> Features:
    def post(route: str, **body: Any) -> object:
        return client.post(route, json=body).raise_for_status()

    return {
        "list the documents": lambda _: client.get("documents").raise_for_status(),
        "show a document": lambda _: client.get("show", params={"document": document}).raise_for_status(),
        "add a small file": lambda text: client.post("ingest", files={"files": ("http.txt", text)}).raise_for_status(),
        "search": lambda text: post("search", question=text),
        **{f"ask, `{m}`": lambda text, m=m: post("ask", question=text, mode=m) for m in ("quote", "write")},
        "check a draft of 5 sentences": lambda _: post("check", text=draft),
        **{f"export all, {kind}": lambda _, kind=kind: post("export", format=kind) for kind in FORMATS},
    }


def by_page(visit: Visit) -> Features:
    return {
        "list the documents": lambda _: (visit.page.reload(), visit.go("Documents")),
        "add a small file": lambda text: visit.upload({"page.txt": text}),
        **{f"ask, `{mode}`": partial(visit.ask, mode=mode.title()) for mode in ("quote", "write")},
    }


def measure(features: Features, texts: list[str]) -> dict[str, str]:
    found = {}
    for name, use in features.items():
        first, *rest = [timed(partial(use, text)) for text in texts]
        found[name] = f"{shown(first)}, then {shown(statistics.median(rest))}"
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("-n", type=int, default=5, help="how many calls of each, at least 2")
    args = parser.parse_args()
    texts = [question.text for question in read_questions(args.questions.name, args.questions.read_bytes())][: args.n]
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(args.library, Path(scratch, "library"))
        library = Library(folder)
        document = max(library.documents(), key=lambda found: found.passage_count).document
        lines = [line for line in library.show(document).text.splitlines() if len(line) > 80 and " | " not in line]
        draft = "\n\n".join(line.partition(". ")[0].rstrip(".") + "." for line in lines[len(lines) // 2 :][:5])

        columns = {"Python": measure(by_python(library, draft, document), texts)}
        columns["Command"] = {name: use(texts[0]) for name, use in by_command(folder, draft, document).items()}
        with serving("--library", folder) as server:
            with httpx.Client(base_url=f"{server.url}/api/", headers=server.headers, timeout=600) as client:
                columns["HTTP"] = measure(by_http(client, draft, document), texts)
            with chromium() as browser:
                visit = Visit(browser.new_page(), server)
                visit.start()
                columns["Page"] = measure(by_page(visit), texts)
    rows = [[name, *(column.get(name, "") for column in columns.values())] for name in columns["Python"]]
    print_table([["", *columns], *rows])


if __name__ == "__main__":
    main()
