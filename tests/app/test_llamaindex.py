import asyncio

import pytest
from llama_index.core import Document, Settings, SimpleDirectoryReader
from llama_index.core.base.response.schema import Response, StreamingResponse
from llama_index.core.evaluation import BatchEvalRunner
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.schema import NodeWithScore, TextNode
from writers import Scripted

from quoth import Library, QuothError
from quoth.app.llamaindex import CitationEvaluator, QuothQueryEngine, QuothRetriever

RENT = "How much is the monthly rent?"
SOURCES = ["The rent is £3,200 a month.", "Staff get 28 days of holiday.", "The shop opens at nine."]


@pytest.fixture(autouse=True)
def no_default_model(monkeypatch):
    """LlamaIndex's default LLM and embedder are OpenAI's."""
    for name in ("llm", "embed_model"):
        monkeypatch.setattr(type(Settings), name, property(lambda _: pytest.fail("A default model was asked for.")))


def verdicts(text):
    return [claim.verdict for claim in CitationEvaluator().evaluate(response=text, contexts=SOURCES).claims]


def test_the_retriever_gives_the_passages_of_a_search(sample_library):
    retriever = QuothRetriever(sample_library, 3, within="lease*")
    nodes, passages = retriever.retrieve(RENT), sample_library.search(RENT, 3, within="lease*")
    assert [(n.text, n.score, n.metadata["page"]) for n in nodes] == [(p.quote, p.score, p.page) for p in passages]
    assert asyncio.run(retriever.aretrieve(RENT)) == nodes
    text = sample_library.show(nodes[0].metadata["document"]).text
    assert text[nodes[0].node.start_char_idx : nodes[0].node.end_char_idx] == nodes[0].text


@pytest.mark.parametrize(
    "question", [RENT, "What must staff wear in the kitchen?", "What was wholesale revenue in 2025?"]
)
def test_source_nodes_are_the_citations_and_pass_the_evaluator(sample_library, question):
    response = QuothQueryEngine(sample_library, "quote").query(question)
    [answer] = sample_library.answers(response.metadata["answer_id"])
    assert str(response) == answer.text
    assert [node.text for node in response.source_nodes] == [span.quote for span in answer.citations] != []
    result = CitationEvaluator(sample_library).evaluate_response(question, response)
    assert result.passing, result.feedback


def test_rows_in_quoths_own_answer_are_checked_one_by_one(sample_library):
    response = QuothQueryEngine(sample_library, "quote").query("How much did shop revenue increase from 2024 to 2025?")
    claims = CitationEvaluator().evaluate_response(response=response).claims
    assert len(claims) > 1 and [c.text for c in claims] == [c.text for c in response.metadata["answer"].claims]


def test_a_row_is_checked_under_its_header(sample_library):
    nodes = QuothQueryEngine(sample_library, "quote").query("What was wholesale revenue in 2025?").source_nodes[:1]
    said = [f"Wholesale — 2024: {first}; 2025: {second} [1]" for first, second in ((158, 243), (243, 158))]
    assert [CitationEvaluator().evaluate_response(response=Response(s, nodes)).passing for s in said] == [True, False]


def test_i_do_not_know_has_no_sources_and_is_not_scored(sample_library):
    response = asyncio.run(QuothQueryEngine(sample_library, "quote").aquery("What is the capital of Portugal?"))
    assert (response.metadata["status"], response.source_nodes) == ("unknown", [])
    result = CitationEvaluator().evaluate_response(response=response)
    assert result.invalid_result and result.passing is None


def test_a_failed_writer_raises(sample_library):
    library = Library(sample_library.folder, llm=Scripted(replies=[RuntimeError("out of memory")]))
    with pytest.raises(QuothError, match="out of memory"):
        QuothQueryEngine(library).query(RENT)


def test_the_citations_of_citation_query_engine_are_checked(sample_library):
    llm = Scripted(replies=["The rent is £3,200 a month [1].", "The rent is £3,200 a month [2]."])
    engine = CitationQueryEngine(QuothRetriever(sample_library, 2), llm=llm)
    responses = [engine.query(RENT), engine.query(RENT)]
    responses[0].source_nodes.reverse()
    runner = BatchEvalRunner({"citations": CitationEvaluator()})
    results = asyncio.run(runner.aevaluate_responses([RENT, RENT], responses))["citations"]
    assert [(result.passing, result.score) for result in results] == [(True, 1), (False, 0)]


def test_a_streamed_response_is_read_to_its_end():
    nodes = [NodeWithScore(node=TextNode(text=SOURCES[0]))]
    response = StreamingResponse(iter(["The rent is £3,200 a month [1]. ", "It was £5 before [1]."]), nodes)
    assert CitationEvaluator().evaluate_response(response=response).score == 0.5


@pytest.mark.parametrize(
    "text",
    [
        "The rent is £RENT a month [1].",
        "The rent is £RENT a month. [1]",
        "The rent is £RENT a month [2, 1].",
        "The rent is £RENT a month [1-3].",
        "The rent is **£RENT** a month [^1].",
        "The rent is £RENT a month (Source 1).",
        "According to [1], the rent is £RENT a month.",
        "According to Source 1, the rent is £RENT a month [1].",
        "The rent is £RENT a month, according to [1].",
        "[1] The rent is £RENT a month.",
        "## The rent is £RENT a month [1]",
        "The terms [1]:\n\n- The rent is £RENT a month.",
    ],
)
def test_markers_are_read_as_models_write_them(text):
    assert verdicts(text.replace("RENT", "3,200")) == ["supported"]
    assert verdicts(text.replace("RENT", "2,300")) in (["contradicted"], ["unsupported"], ["partial"])


def test_a_true_sentence_fails_without_its_own_source():
    text = "The rent is £3,200 a month [2].\n\nThe rent is £3,200 a month [1][4].\n\nThe rent is £3,200 a month."
    result = CitationEvaluator().evaluate(response=text, contexts=SOURCES)
    assert (result.passing, result.score, len(result.claims)) == (False, 0, 3)
    assert "It cites [4], and there is no such source." in result.feedback and "It cites nothing." in result.feedback


def test_a_marker_covers_the_sentences_before_it_in_its_paragraph():
    found = verdicts("The rent is £3,200 a month. Staff get 28 days of holiday [1]. The shop opens at nine.")
    assert [verdict == "supported" for verdict in found] == [True, False, False]


def test_documents_from_a_reader_are_ingested_and_updated(library, tmp_path):
    def ingest():
        return {r.document: r.status for r in library.ingest(SimpleDirectoryReader(folder, recursive=True).load_data())}

    (folder := tmp_path / "notes").mkdir()
    (folder / "old").mkdir()
    (folder / "fees.txt").write_text("The fee is £5.", "utf-8")
    (folder / "old" / "fees.txt").write_text("The fee was £4.", "utf-8")
    assert list(ingest().values()) == ["added", "added"]
    (folder / "fees.txt").write_text("The fee is £6.", "utf-8")
    assert list(ingest().values()) == ["updated", "unchanged"]
    assert library.show("fees.txt").text == "The fee is £6."


def test_documents_that_share_a_title_are_both_kept(library):
    documents = [Document(text=text, metadata={"title": "Minutes"}) for text in SOURCES[:2]]
    reports = library.ingest(documents, Document(text=SOURCES[2], id_="hours"))
    assert [library.show(report.document).text for report in reports] == SOURCES


def test_documents_that_share_only_a_title_stay_apart_and_none_is_added_twice(library):
    for text in ("Monday's minutes.", "Friday's minutes.", "Friday's minutes."):
        library.ingest(Document(text=text, metadata={"title": "Minutes"}))
    assert sorted(library.show(d.document).text for d in library.documents()) == [
        "Friday's minutes.",
        "Monday's minutes.",
    ]
