"""Quoth inside LlamaIndex: a retriever, a query engine, and an evaluator of citations. None needs an LLM of theirs."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any, cast, get_args

from llama_index.core.base.base_query_engine import BaseQueryEngine
from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.base.response.schema import AsyncStreamingResponse, PydanticResponse, Response, StreamingResponse
from llama_index.core.callbacks import CallbackManager
from llama_index.core.evaluation import BaseEvaluator, EvaluationResult
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from ..core.errors import ModelError
from ..core.reading import Role
from ..core.records import Answer, Citation, Claim, Mode
from ..core.settings import load_settings
from ..grounding.answering import I_DO_NOT_KNOW
from ..grounding.checker.checker import Checker
from ..grounding.checker.records import Source
from .library import Library, Patterns
from .markers import check_markers

# How CitationQueryEngine numbers its sources.
_NUMBERED = re.compile(r"Source (\d{1,6}):\n")
_EMPTY = ("", I_DO_NOT_KNOW, "Empty Response")


class QuothRetriever(BaseRetriever):
    """The k best passages, as nodes. `within` holds document names or globs."""

    def __init__(
        self, library: Library, k: int = 5, *, within: Patterns = (), callback_manager: CallbackManager | None = None
    ) -> None:
        super().__init__(callback_manager)
        self._library, self._k, self._within = library, k, within

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        passages = self._library.search(query_bundle.query_str, self._k, within=self._within)
        return [_node(passage, passage.score) for passage in passages]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


class QuothQueryEngine(BaseQueryEngine):
    """A checked, saved answer. Marker [n] is source node n, counting from 1; `metadata["answer"]` is the `Answer`."""

    def __init__(
        self,
        library: Library,
        mode: Mode = "write",
        *,
        within: Patterns = (),
        callback_manager: CallbackManager | None = None,
    ) -> None:
        super().__init__(callback_manager)
        self._library, self._mode, self._within = library, mode, within

    def _query(self, query_bundle: QueryBundle) -> Response:
        answer = self._library.ask(query_bundle.query_str, self._mode, within=self._within)
        if answer.status == "error":
            raise ModelError(answer.reason)
        nodes = [_node(span, max(c.score for c in answer.claims if span in c.citations)) for span in answer.citations]
        facts = {"answer_id": answer.id, "status": answer.status, "reason": answer.reason, "notes": answer.notes}
        return Response(answer.text, nodes, facts | {"answer": answer})

    async def _aquery(self, query_bundle: QueryBundle) -> Response:
        return await asyncio.to_thread(self._query, query_bundle)

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {}


class CitationResult(EvaluationResult):
    """`claims` holds each sentence with its verdict, and `score` is the share of them that is supported."""

    claims: tuple[Claim, ...] = ()


class CitationEvaluator(BaseEvaluator):
    """Passes a response if each sentence is supported by the sources that its [n] markers name.

    A `library` only lends its choice of checker. Its documents play no part.
    """

    def __init__(self, library: Library | None = None) -> None:
        settings = library.settings if library else load_settings()
        self._checker = Checker(settings.checker, settings.device)

    def evaluate(
        self, query: str | None = None, response: str | None = None, contexts: Sequence[str] | None = None, **_: Any
    ) -> CitationResult:
        return self._judge(query, response, [Source(text) for text in contexts or ()])

    def evaluate_response(self, query: str | None = None, response: Any = None, **_: Any) -> CitationResult:
        if isinstance(response, StreamingResponse | PydanticResponse):
            response = response.get_response()
        if response is None:
            return self._judge(query, None, [])
        text = response.response
        if text and isinstance((response.metadata or {}).get("answer"), Answer):
            # In Quoth's own text, markers end each claim, and a table's row has no full stop to do so.
            text = re.sub(r"(\[\d+\]) ", r"\1\n\n", text)
        result = self._judge(query, text, [_source(node) for node in response.source_nodes])
        return result.model_copy(update={"response": response.response})

    async def aevaluate(
        self, query: str | None = None, response: str | None = None, contexts: Sequence[str] | None = None, **_: Any
    ) -> CitationResult:
        return await asyncio.to_thread(self.evaluate, query, response, contexts)

    async def aevaluate_response(self, query: str | None = None, response: Any = None, **_: Any) -> CitationResult:
        if isinstance(response, AsyncStreamingResponse):
            response = await response.get_response()
        return await asyncio.to_thread(self.evaluate_response, query, response)

    def _judge(self, query: str | None, text: str | None, sources: Sequence[Source]) -> CitationResult:
        given: dict[str, Any] = {"query": query, "response": text, "contexts": [source.text for source in sources]}
        text = (text or "").strip()
        claims, passed_over = check_markers("" if text in _EMPTY else text, _numbered(sources), self._checker)
        if not claims:
            return CitationResult(**given, invalid_result=True, invalid_reason="The response holds no claims.")
        supported = [claim.verdict == "supported" for claim in claims]
        lines = [f"{claim.verdict}: {claim.text} ({claim.reason})" for claim in claims]
        lines += [f"Passed over as headings, questions or courtesies: {passed_over}."] if passed_over else []
        score, feedback = sum(supported) / len(claims), "\n".join(lines)
        return CitationResult(**given, passing=all(supported), score=score, feedback=feedback, claims=tuple(claims))

    def _get_prompts(self) -> dict[str, Any]:
        return {}

    def _update_prompts(self, prompts_dict: dict[str, Any]) -> None:
        """It has no prompts."""


def _node(span: Citation, score: float) -> NodeWithScore:
    """The metadata is flat, as vector stores want it. A model is shown only `place` and `context`."""
    hidden = {name: getattr(span, name) for name in ("document", "version", "sha256", "page", "start", "end")}
    context = "\n".join(f"{above.role}: {' '.join(above.quote.split())}" for above in span.context)
    node = TextNode(
        id_=f"{span.document}:{span.sha256[:16]}:{span.start}-{span.end}",
        text=span.quote,
        metadata=hidden | {"place": span.place, "context": context},
        excluded_llm_metadata_keys=list(hidden),
        excluded_embed_metadata_keys=list(hidden),
        start_char_idx=span.start,
        end_char_idx=span.end,
    )
    return NodeWithScore(node=node, score=score)


def _source(node: NodeWithScore) -> Source:
    """A node of Quoth's own brings what governs it, such as the header of its table."""
    lines = str(node.metadata.get("context", "")).split("\n") if "sha256" in node.metadata else []
    context = [line.partition(": ") for line in lines]
    return Source(node.get_content(), tuple((cast(Role, r), text) for r, _, text in context if r in get_args(Role)))


def _numbered(sources: Sequence[Source]) -> dict[int, Source]:
    """By their own labels if all have one, since a filter may since have dropped or moved some. Else by position."""
    labelled = {
        int(label[1]): Source(source.text[label.end() :], source.context)
        for source in sources
        if (label := _NUMBERED.match(source.text))
    }
    return labelled if len(labelled) == len(sources) else dict(enumerate(sources, 1))
