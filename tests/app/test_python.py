import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import lxml.html

import quoth
from quoth import Answer, Citation, Claim, Library
from quoth.core.records import Context, Searched, Unread

MARKUP = '<img src="x" onerror="alert(1)"> $5 & $6'
HEAVY = {"torch", "transformers", "faiss", "llama_index", "streamlit", "fastapi", "mcp", "pypdfium2"}


def imported(code, folder):
    command = [sys.executable, "-P", "-c", f"{code}\nimport sys; print(*sys.modules)"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True, cwd=folder)
    return {name.partition(".")[0] for name in ran.stdout.split()}


def test_imports_load_nothing_heavy(tmp_path):
    assert not imported("import quoth, quoth.app.cli.main", tmp_path) & {*HEAVY, "numpy", "pydantic"}
    assert not imported("from quoth import Library; Library('matter').documents()", tmp_path) & HEAVY


def test_everything_exported_is_documented():
    assert all(getattr(quoth, name).__doc__ for name in quoth.__all__)


def test_threads_share_a_library_while_it_is_written_to(sample_library):
    questions = ["How much is the monthly rent?", "When is a doctor's note required?"] * 2
    with ThreadPoolExecutor(5) as threads:
        upload = threads.submit(sample_library.upload, [("van.txt", b"The van is blue.")])
        answers = list(threads.map(lambda question: sample_library.ask(question, "quote"), questions))
    assert [report.status for report in upload.result()] == ["added"]
    assert [("3,200" in a.text, "seven days" in a.text) for a in answers] == [(True, False), (False, True)] * 2
    assert {answer.id for answer in sample_library.answers()} == {answer.id for answer in answers}


def test_progress_is_reported_and_a_trial_is_not_saved(sample_library):
    steps = []
    answer = sample_library.ask("How much is the monthly rent?", "quote", save=False, progress=steps.append)
    assert steps[0].stage == "Searching" and tuple(step.claim for step in steps if step.claim) == answer.claims != ()
    assert sample_library.answers() == []


def test_a_notebook_shows_every_part_of_an_answer_as_text():
    def cite(name):
        place = {"document": f"{name} document{MARKUP}", "version": 1, "sha256": "0", "start": 0, "end": 1}
        context = (Context(role="header", start=0, end=1, quote=f"{name} header{MARKUP}"),)
        paging = {"page": None, "page_label": None, "locator": None, "ocr": False}
        return Citation(**place, **paging, quote=f"{name} quote{MARKUP}", context=context)

    def shows(answer, *parts):
        page = lxml.html.fromstring(answer._repr_html_())
        assert {element.tag for element in page.iter()} == {"div", "span"}
        assert not [part for part in parts if f"{part}{MARKUP}" not in page.text_content()]

    claim = Claim(text=f"claim{MARKUP}", verdict="partial", score=0.5, reason=f"why{MARKUP}")
    cited = replace(claim, citations=(cite("cited"),), conflicts=(cite("other"),))
    searched = Searched(unread=(Unread(document=f"scan{MARKUP}", pages=(2,)),), nearest=(cite("near"),))
    told = {name: f"{name}{MARKUP}" for name in ("question", "text", "reason")}
    answer = Answer(id="a", created="", mode="quote", status="answered", claims=(cited,), searched=searched, **told)
    sources = [f"{name} {part}" for name in ("cited", "other") for part in ("document", "header", "quote")]
    shows(replace(answer, withheld=(claim,), notes=(f"note{MARKUP}",)), "question", "text", "claim", "note", *sources)
    shows(replace(answer, mode="check"), "claim", "why", "scan", *sources)
    shows(replace(answer, status="unknown", claims=()), "reason", "near quote", "scan")
    shows(replace(answer, status="error", claims=()), "reason")


def test_the_example_ingests_a_folder_and_reports_a_bad_file(tmp_path, capsys):
    main = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "ingest_folder.py"))["main"]
    (folder := tmp_path / "files").mkdir()
    (folder / "van.txt").write_text("The van is blue.")
    (folder / "cut.pdf").write_bytes(b"%PDF-1.7")
    assert main(tmp_path / "library", [folder]) == 1
    assert "failed: cut.pdf" in capsys.readouterr().out
    assert Library(tmp_path / "library").show("van.txt").text == "The van is blue."
