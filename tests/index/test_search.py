import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quoth import Library
from quoth.core.errors import NotFoundError, UsageError

ROOF = "Who repairs the roof?"


def upload(library, **files):
    library.upload((f"{name}.txt", text.encode()) for name, text in files.items())


def test_every_passage_slices_back_from_the_shown_text_on_its_page(sample_library):
    passages = sample_library.search("tenant staff revenue", 50)
    assert {passage.page for passage in passages} == {None, 1, 2}
    for passage in passages:
        shown = sample_library.show(passage.document)
        assert shown.text[passage.start : passage.end] == passage.quote
        assert passage.page == next((page.page for page in shown.pages if passage.start < page.end), None)


@pytest.mark.parametrize("damage", ["delete", "truncate", "overwrite"])
def test_a_lost_or_damaged_index_is_rebuilt(sample_library, damage):
    before = sample_library.search(ROOF)
    for path in [path for path in (sample_library.folder / "index").rglob("*") if path.is_file()]:
        data = path.read_bytes()
        path.unlink()
        if damage != "delete":
            path.write_bytes(
                data if path.name == "seal.json" else data[:9] if damage == "truncate" else bytes(len(data))
            )
    assert Library(sample_library.folder).search(ROOF) == before


def test_an_index_from_another_copy_of_the_library_is_not_trusted(sample_library, tmp_path):
    twin = Library(shutil.copytree(sample_library.folder, tmp_path / "twin"))
    upload(sample_library, boats="Boats moor at the quay.")
    upload(twin, kites="Kites fly on the heath.")
    shutil.rmtree(twin.folder / "index")
    shutil.copytree(sample_library.folder / "index", twin.folder / "index")
    with Library(twin.folder).store.searching() as indexes:
        assert (indexes.keywords.knows("kite"), indexes.keywords.knows("boat")) == (True, False)


def test_within_fills_the_top_k_from_those_documents(sample_library):
    assert [p.document for p in sample_library.search(ROOF, 3, within="staff*")] == ["staff-policy.md"] * 3
    with pytest.raises(NotFoundError, match="nothing"):
        sample_library.search(ROOF, within="nothing*")


def test_an_exact_name_means_that_document_alone(library):
    upload(library, lease="The rent is 5.", **{"old/lease": "The rent is 4."})
    assert [passage.document for passage in library.search("rent", within="lease.txt")] == ["lease.txt"]
    assert [passage.document for passage in library.search("rent", within="old")] == ["old/lease.txt"]


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("What was Best Buy's revenue in FY22?", "BESTBUY_2022.txt"),
        ("bestbuy revenue 2021", "BESTBUY_2021.txt"),
        ("AMEX revenue", "AMERICANEXPRESS_2022.txt"),
        ("P&G revenue", "Procter_Gamble.txt"),
        ("Acme revenue", "Acme_2022.txt"),
        ("revenue under TOSv3", "TOS-3.txt"),
    ],
)
def test_a_named_party_year_or_version_goes_first(library, question, document):
    names = ["Acme_2022", "AMERICANEXPRESS_2022", "Procter_Gamble", "BESTBUY_2021", "BESTBUY_2022", "TOS-2", "TOS-3"]
    upload(library, **{name: f"Our revenue was {700 + n} million." for n, name in enumerate(names)})
    assert library.search(question)[0].document == document


@pytest.mark.parametrize(
    ("question", "word"),
    [("indemnifcation", "indemnif"), ("INV-20417", "20417"), ("Kundigungsfrist?", "Monate"), ("押金是多少？", "押金")],
)
def test_typos_identifiers_german_and_chinese_are_found(sample_library, question, word):
    upload(
        sample_library,
        b="Each side gives an indemnification.",
        c="Invoice INV-20417 was paid.",
        d="Invoice INV-20471 was paid.",
        e="Die Kündigungsfrist beträgt drei Monate.",
        f="租客必须支付押金五千元。",
    )
    assert word in sample_library.search(question)[0].quote


def test_repeats_are_dropped_but_one_changed_word_is_kept(library):
    upload(library, b="The fee is 5 pounds.", c="The fee is: 5 Pounds.", d="The fee is not 5 pounds.")
    assert len(library.search("What is the fee?")) == 2


def test_a_document_that_the_best_hit_names_is_brought_in(sample_library):
    fillers = {f"note{n}": f"Orla Finch said that her design number {n} opened a debate." for n in range(6)}
    upload(
        sample_library, **fillers, Orla_Finch="Orla Finch designed Kestrel Span.", Kestrel_Span="Traffic began in 1961."
    )
    assert "Kestrel_Span.txt" in [p.document for p in sample_library.search("When did what Orla Finch designed open?")]


def test_no_question_is_syntax(sample_library):
    @settings(max_examples=25)
    @given(
        st.text(min_size=1, max_size=30) | st.sampled_from(["what's", 'a:"b" OR (', "*", "covid-19", "\x00", "\ud800"])
    )
    def finds(question):
        assert len(sample_library.search(f"{question}?", 2)) == 2

    finds()


@pytest.mark.parametrize(("question", "cause"), [("  ", "empty"), ("rent " * 300, "limit is 1,000")])
def test_an_empty_or_endless_question_is_refused(library, question, cause):
    with pytest.raises(UsageError, match=cause):
        library.search(question)
