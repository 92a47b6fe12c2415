"""Runs the manual. A page's blocks run in order, in a folder with `contracts/`, `memo.md` and `questions.txt`.

- `python` blocks share one namespace.
- `console` blocks hold `$ quoth ...` lines, which must exit 0, or 1 for a check that found a problem. The output shown
  is not compared. An answer's id stands for the latest answer. If the page ingests nothing, `contracts/` is ingested.
- A block with a file name after its language is written to that file.
- Anywhere else, as in `sh` blocks and in the text, the commands and their options must exist.
"""

import os
import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
import typer.main
from commanding import quoth
from markdown_it import MarkdownIt

from quoth import Library
from quoth.app import sample
from quoth.app.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [page for page in PAGES if re.search("```(python|console)", page.read_text("utf-8"))]
FILES = {
    "memo.md": "# Memo\n\nThe rent is £3,200 a month. Full-time staff get 30 days of paid holiday a year.\n",
    "questions.txt": "How much is the monthly rent?\nWho is the landlord's solicitor?\n",
}
ANSWER_ID = re.compile(r"\ba[0-9a-f]{10}\b")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens_of(page):
    tokens = MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))
    return [part for token in tokens for part in token.children or [token]]


def lines_of(block):
    return block.content.replace("\\\n", " ").splitlines()


def run_command(line):
    words = shlex.split(ANSWER_ID.sub(lambda _: Library().answers(last=1)[0].id, line), comments=True)
    assert "quoth" in words and not {"|", "&&", "<"} & {*words}, f"Only an sh block can hold this: {line}"
    variables, words = words[: words.index("quoth")], words[words.index("quoth") + 1 :]
    words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
    with patch.dict(os.environ, [variable.split("=", 1) for variable in variables]):
        ran = quoth(*words)
    found_a_problem = ran.status == 1 and words[0] in ("check", "recheck") and "Error:" not in ran.err
    assert ran.status == 0 or found_a_problem, f"{line}\n{ran.out}{ran.err}"
    if target:
        Path(target).write_text(ran.out, "utf-8")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    blocks = [token for token in tokens_of(page) if token.type == "fence"]
    commands = {
        b.content: [line[2:] for line in lines_of(b) if line[:2] == "$ "] for b in blocks if b.info == "console"
    }
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QUOTH_LIBRARY", str(tmp_path / "library"))
    shutil.copytree(sample.DOCUMENTS, "contracts")
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")
    if commands and not any("quoth ingest" in content for content in commands):
        Library().ingest("contracts")
    namespace = {"__name__": "example"}
    for block in blocks:
        language, _, name = block.info.partition(" ")
        if name:
            Path(name).write_text(block.content, "utf-8")
        elif language == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), namespace)
        elif language == "console":
            for line in commands[block.content]:
                run_command(line)


@each_page
def test_every_command_and_option_that_is_named_exists(page):
    program = typer.main.get_command(app)
    lines = [
        line
        for token in tokens_of(page)
        if token.type == "code_inline" or token.info == "sh"
        for line in lines_of(token)
    ]
    for line in lines:
        unquoted = re.sub(r"\"[^\"]*\"|'[^']*'", "", line)
        for found in re.finditer(r"(?:^|[;&|] *|bin/|=\S+ +)quoth +([^;&|#]+)", unquoted):
            first, *rest = found[1].split() or ["--help"]
            assert first in program.commands or first.startswith("-") or first.isupper(), line
            options = {o for p in program.commands.get(first, program).params for o in (*p.opts, *p.secondary_opts)}
            named = {word.partition("=")[0] for word in (first, *rest) if re.match(r"--?[a-z]", word)}
            assert first.isupper() or named <= {*options, "--help", "-h"}, line


@each_page
def test_links_within_the_project_lead_somewhere(page):
    targets = [token.attrs.get("href") or token.attrs.get("src") or "" for token in tokens_of(page)]
    files = [target.partition("#")[0] for target in targets if ":" not in target]
    assert not [file for file in files if not (page.parent / file).exists()]
