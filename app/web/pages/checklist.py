"""The Checklist page: a list of questions put to many documents, as a grid."""

import streamlit as st

from ....core.errors import QuothError
from ....core.records import Answer, Mode, Progress
from ...lists import read_questions
from ..cards import standing_reviews
from ..downloads import export_menu
from ..elements import Action, Element, el, show
from ..jobs import Job
from ..parts import (
    badge,
    choose_documents,
    choose_mode,
    clipped,
    count,
    empty,
    heading,
    job_state,
    notice,
    one_page,
    table,
    when,
)
from ..saved import Checklist
from ..sources import show_drawer
from ..state import open_answer, tab
from ..uploads import take
from ..workspace import Desk, Workspace

_EARLIER = 20
_CELLS_AT_ONCE = 200


def draw(workspace: Workspace, desk: Desk) -> None:
    jobs = desk.jobs.of("checklist")
    show("heading", heading("Checklist", "Put the same questions to each document."))
    _submit(desk)
    show(
        "jobs",
        (el(".batch", el("header", el("b", j.title)), job_state(desk, j)) for j in jobs if j.error or not j.finished),
    )
    runs = desk.saved.checklists(_EARLIER)
    if not runs:
        if not jobs:
            show("grid", empty("No checklist run yet", "The answers fill a grid, and each cell opens its source."))
        return
    labels = {batch: f"{when(first.created)} · {clipped(first.question, 80)}" for batch, first in runs.items()}
    # A list that was run before adds no answers, so the newest run is not always the last to be saved.
    latest = next((desk.saved.batch_of(job.results[0]) for job in reversed(jobs) if job.results), None)
    place = list(labels).index(latest) if latest in labels else 0
    key = f"run:{desk.jobs.of('checklist')[-1].id if jobs else ''}:{list(labels)[place]}"
    batch = st.selectbox("Run", labels, place, lambda batch: labels[batch], key, label_visibility="collapsed")
    _show_grid(desk, desk.saved.checklist(batch))
    show_drawer(desk)


def _submit(desk: Desk) -> None:
    state, names = tab(), desk.saved.searchable()
    key = f"checklist_file:{state.library}:{state.uploads}"

    def load() -> None:
        for name, data in take(key):
            state.uploads, state.message = state.uploads + 1, ""
            try:
                st.session_state["checklist_text"] = "\n".join(q.text for q in read_questions(name, data))
            except QuothError as error:
                state.message = str(error)

    def run() -> None:
        try:
            asked = read_questions("The list", st.session_state["checklist_text"].encode("utf-8-sig", "replace"))
        except QuothError as error:
            state.message = str(error)
            return
        state.message = "" if names else "The library holds no readable documents yet."
        if names:
            _start(desk, [q.text for q in asked], mode, within, len(within or names) if each else 0)

    st.text_area(
        "Questions",
        key="checklist_text",
        placeholder="One question a line",
        height=130,
        label_visibility="collapsed",
        persist_state="session",
    )
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.button("Run", type="primary", on_click=run)
        with st.popover("Load a list", icon=":material/upload:", key=f"upload_{key}"):
            st.file_uploader("Text, CSV, XLSX or JSON Lines", key=key, on_change=load, width=380)
        mode = choose_mode("checklist_mode", "quote")
        within = choose_documents(desk, names, "checklist_within")
        each = st.toggle("Each document alone", True, key="checklist_each", persist_state="session")
    show("message", state.message and notice("error", state.message))


def _start(desk: Desk, questions: list[str], mode: Mode, within: list[str], each_of: int) -> None:
    """`each_of` is how many documents are asked one by one, or 0 to ask them together."""

    def work(job: Job) -> None:
        total = len(questions) * (each_of or 1)
        job.report(Progress("Answering", 0, total))
        for _, answer in desk.library.ask_all(questions, mode, within=within, each_document=bool(each_of)):
            job.results.append(answer.id)
            job.report(Progress("Answering", len(job.results), total))

    scope = f" for each of {count(each_of, 'document')}" if each_of else ""
    desk.jobs.start("checklist", count(len(questions), "question") + scope, work)


def _show_grid(desk: Desk, checklist: Checklist) -> None:
    """The longer of its two sides runs down the page."""
    questions, cells = checklist
    across = len(questions) <= len(cells)
    scopes = {scope: clipped(", ".join(scope), 200) or "All documents" for scope in cells}
    if across:
        headers = ["Document", *questions.values()]
        rows = [(name, [cells[scope].get(number) for number in questions]) for scope, name in scopes.items()]
    else:
        headers = ["Question", *scopes.values()]
        rows = [(text, [cells[scope].get(number) for scope in scopes]) for number, text in questions.items()]
    grid = st.container()
    shown = one_page(rows, max(1, _CELLS_AT_ONCE // (len(headers) - 1)), "checklist_page")
    answers = {answer.id: answer for answer in desk.saved.get(*(key for _, keys in shown for key in keys if key))}
    drawn = [
        el(
            "tr",
            el("th", name, scope="row"),
            (el("td", _cell(desk, answers[key]) if key else el("span.quiet", "Not asked yet")) for key in keys),
        )
        for name, keys in shown
    ]
    ids = [key for row in cells.values() for key in row.values()]
    with grid:
        tools = el(".toolbar", el("span.quiet", count(len(ids), "answer")), export_menu(desk, ids))
        show("grid", tools, table(headers, drawn, ".grid"))


def _cell(desk: Desk, answer: Answer) -> Element:
    """Whatever should make a reader open the cell is flagged on it."""
    flags = [badge(verdict) for verdict in dict.fromkeys(claim.verdict for claim in answer.claims)]
    doubts = {
        "Sources disagree": any(claim.conflicts for claim in answer.claims),
        "Not fully read": bool(answer.searched.unread),
        f"{len(answer.withheld)} withheld": bool(answer.withheld),
        "See note": bool(answer.notes),
    }
    flags += [el("span.badge.partial", doubt) for doubt, holds in doubts.items() if holds]
    outcomes = dict.fromkeys(review.outcome for review in standing_reviews(desk, answer).values())
    flags += [el("span.badge.review", outcome.capitalize()) for outcome in outcomes]
    words = {
        "answered": clipped(" ".join(claim.text for claim in answer.claims), 220),
        "unknown": f"I do not know: {answer.reason}.",
        "error": f"Error: {clipped(answer.reason, 160)}",
    }[answer.status]
    return el(
        f"button.cell.{answer.status}",
        el("span", words, dir="auto"),
        el("span.flags", flags),
        data_action=Action(open_answer, answer.id),
    )
