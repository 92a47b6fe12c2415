from dataclasses import replace

from quoth import Library

SECRET = "The vault code for the Zanzibar depot is kept by Quillfeather."
QUESTION = "Who keeps the vault code?"


def test_an_answer_reads_back_as_it_was_given(sample_library):
    answer = sample_library.ask("How much is the monthly rent?")
    assert answer.citations
    assert Library(sample_library.folder).answers(answer.id) == [answer]


def test_a_purge_leaves_none_of_the_text_in_any_file(library):
    library.upload([("vault.txt", SECRET.encode()), ("copy.txt", SECRET.encode()), ("cats.txt", b"Cats are allowed.")])
    cited = library.ask(QUESTION)
    near = library.ask("What is the capital of Peru?", "quote")
    report = library.check("The vault code for the Zanzibar depot is kept by Quillfeather. Cats are allowed.")
    library.audit.review(cited.id, 1, "accept", reviewer="reviewer", note="Quillfeather is right")
    library.upload([("vault.txt", (SECRET + " Revised.").encode())])
    assert "Quillfeather" in cited.text and any("Quillfeather" in p.quote for p in near.searched.nearest)

    assert [r.document for r in library.remove("vault.txt", purge=True)] == ["vault.txt", "copy.txt"]

    files = [path for path in library.folder.rglob("*") if path.is_file()]
    assert [path for path in files for word in (b"quillfeath", b"zanzibar") if word in path.read_bytes().lower()] == []
    assert [bool(answer.purged) for answer in library.answers()] == [True, False, True]
    assert [claim.text for claim in library.answers(report.id)[0].claims] == ["[purged]", "Cats are allowed."]
    assert [passage.document for passage in library.search("cats")] == ["cats.txt"]


def test_an_answer_whose_source_was_purged_meanwhile_does_not_bring_the_text_back(library):
    library.upload([("vault.txt", SECRET.encode())])
    answer = library.ask(QUESTION, "quote")
    library.remove("vault.txt", purge=True)
    late = library._answers.save(replace(answer, id="late"))
    assert late.status == "error"
    assert "Quillfeather" not in repr(library.answers())
