"""The Ask page: a conversation, with the chosen source beside it."""

from functools import cache

import streamlit as st

from ....core.records import Answer
from ...lists import json_lines
from ...sample import QUESTIONS
from ..cards import answer_card, taken_as, verdict_line
from ..choices import MODES, choose_documents, choose_mode, chosen_documents, chosen_mode
from ..elements import Child, Element, button, el, show
from ..jobs import Job
from ..parts import empty, job_state
from ..sources import chosen_source, show_source
from ..state import close, go_to, tab
from ..workspace import Desk, Workspace

_AT_ONCE = 8
_EXAMPLES_SHOWN = 6


def draw(workspace: Workspace, desk: Desk) -> None:
    state, names = tab(), desk.saved.searchable()
    # Jobs first: one that finishes in between is then shown twice for a moment, and is never missing.
    jobs = [job for job in desk.jobs.of("question") if not job.finished or job.error]
    shown = _AT_ONCE + state.earlier_shown
    ids = desk.saved.conversation(desk.conversation_after, shown + 1)
    answers = desk.saved.get(*reversed(ids[:shown]))
    if ids and state.newest_seen != ids[0]:
        state.newest_seen = ids[0]
        close()
    focus = next(
        (a for a in answers if state.opened and a.id == state.opened.answer_id), answers[-1] if answers else None
    )
    citation = chosen_source(focus) if focus else None

    def start_afresh() -> None:
        desk.conversation_after, state.earlier_shown = desk.saved.newest_number(), 0

    def show_earlier() -> None:
        state.earlier_shown += _AT_ONCE

    def ask_alone(question: str) -> None:
        _ask(desk, question, follow=False)

    left, right = st.container(key="desk").columns([1.08, 1], gap="medium")
    with left:
        talk = st.container(key="talk")
        with st.container(key="composer", gap="xsmall"):
            st.chat_input(
                "Ask a follow-up, or a new question" if answers else "Ask about your documents",
                key="question",
                on_submit=lambda: _ask(desk, st.session_state["question"], follow=True),
            )
            with st.container(horizontal=True, gap="xsmall"):
                choose_mode("ask", "write")
                choose_documents("ask", names)
                if answers:
                    st.button(
                        "New",
                        icon=":material/edit_square:",
                        on_click=start_afresh,
                        help="Start a new conversation. History keeps this one.",
                    )

    def card(answer: Answer) -> Element:
        alone = button(".link", "Ask it as typed", ask_alone, answer.question) if taken_as(answer) else None
        return answer_card(desk, answer, alone, showing=citation if answer is focus else None)

    asked = {answer.question for answer in answers} | {job.title for job in jobs}
    examples = (
        [button(".example", q, ask_alone, q) for q in _examples() if q not in asked] if desk.is_sample and names else []
    )
    with talk:
        show(
            "conversation",
            el(
                ".conversation.scrolls",
                button(".link.earlier", "Show earlier answers", show_earlier) if ids[shown:] else None,
                map(card, answers),
                (_pending(workspace, desk, job) for job in jobs),
                None if asked else _welcome(desk, bool(names)),
                el(".examples", examples[: 2 if asked else _EXAMPLES_SHOWN]) if examples else None,
                data_follow=f"{ids[:1]}{[job.id for job in jobs]}",
            ),
        )
    with right, st.container(key="beside"):
        if focus and citation:
            show_source(desk, focus, citation, "source")
        else:
            modes = [el("p", el("b", mode.capitalize()), f" {meaning}") for mode, meaning in MODES.items()]
            lead = el("h2", "Sources open here, with the cited words marked")
            show("source", el("section.document.vacant", lead, modes))


def _ask(desk: Desk, question: str, *, follow: bool) -> None:
    mode, within, after = chosen_mode("ask"), chosen_documents("ask"), desk.conversation_after

    def work(job: Job) -> None:
        previous = desk.saved.conversation(after, 1) if follow else []
        desk.library.ask(question, mode, within=within, follows=next(iter(previous), None), progress=job.report)

    desk.jobs.forget("question")
    # A written answer can wait minutes for its model's download, and a quoted one need not wait behind it.
    desk.jobs.start("question", question, work, lane=mode == "quote")


def _pending(workspace: Workspace, desk: Desk, job: Job) -> Element:
    """Only claims that have passed their check are shown, never the writer's raw words."""
    warming = workspace.warming
    waits = not (job.finished or warming.finished)
    advice = " Until the writer is, Quote mode is quicker." * warming.can_quote
    claims = [] if job.error else job.claims[:]
    return el(
        "article.pending",
        el("h2", job.title, dir="auto"),
        (el(".claim", el("p.text", claim.text, dir="auto"), verdict_line(claim)) for claim in claims),
        job_state(desk, job),
        el("p.quiet", f"The models are still being made ready.{advice}") if waits else None,
        data_key=job.id,
    )


def _welcome(desk: Desk, has_documents: bool) -> Child:
    if adding := [job for job in desk.jobs.of("documents") if not job.finished]:
        return empty(
            "Reading the documents", "You can ask about each as soon as it has been read.", job_state(desk, adding[0])
        )
    if not has_documents:
        add = button(".primary", "Add documents", go_to, "documents")
        return empty("This library is empty", "Quoth answers only from the documents that you give it.", add)
    promise = "Each sentence of an answer is checked against its source. If the documents do not say, nor does Quoth."
    sample = "The sample holds a bakery's lease, an amendment, a staff policy and an annual report. "
    return empty("What do the documents say?", sample * desk.is_sample + promise)


@cache
def _examples() -> list[str]:
    """The sample's questions, with one that it cannot answer among the first few."""
    rows = [row for _, row in json_lines(QUESTIONS.name, QUESTIONS.read_bytes())]
    answerable = [row["question"] for row in rows if row["answerable"]]
    others = [row["question"] for row in rows if not row["answerable"]]
    first = [*answerable[:2], *answerable[3::3][: _EXAMPLES_SHOWN - 3], *others[:1]]
    return list(dict.fromkeys([*first, *answerable, *others]))
