"""The Checklist page: a list of questions put to many documents, as a grid."""

import streamlit as st

from ....core.errors import QuothError
from ....core.records import Answer, Mode, Progress
from ...lists import read_questions
from ..cards import standing_reviews
from ..choices import choose_documents, choose_mode, choose_saved, chosen_documents, chosen_mode, one_page
from ..downloads import export_menu
from ..elements import Action, Element, el, show
from ..file_box import file_box
from ..jobs import Job
from ..parts import badge, clipped, count, empty, heading, notice, table, unfinished, when
from ..saved import Checklist
from ..sources import show_drawer
from ..state import open_answer, tab
from ..workspace import Desk, Workspace

_EARLIER = 20
_CELLS_AT_ONCE = 200


def draw(workspace: Workspace, desk: Desk) -> None:
    jobs = desk.jobs.of("checklist")
    show("heading", heading("Checklist", "Put the same questions to each document."))
    _submit(desk)
    show("jobs", unfinished(desk, "checklist"))
    newest = jobs[-1] if jobs else None
    if newest and not newest.results:  # An earlier grid would pass for this list's.
        return
    runs = desk.saved.checklists(_EARLIER)
    # A list that was run before adds no answers, so the newest run is not always the last that was saved.
    latest = desk.saved.batch_of(newest.results[0]) if newest else None
    if newest and latest:
        runs.setdefault(latest, desk.saved.get(newest.results[0])[0])
    if not runs:
        show("grid", empty("No checklist run yet", "The answers fill a grid, and each cell opens its source."))
        return
    titles = {batch: f"{clipped(first.question, 80)} · {when(first.created)}" for batch, first in runs.items()}
    _show_grid(desk, desk.saved.checklist(choose_saved("Run", titles, latest, newest.id if newest else "")))
    show_drawer(desk)


def _submit(desk: Desk) -> None:
    state, names = tab(), desk.saved.searchable()

    def load(name: str, data: bytes) -> None:
        try:
            state.message, state.loaded_list = "", "\n".join(asked.text for asked in read_questions(name, data))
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
            within, each = chosen_documents("checklist"), st.session_state["checklist_each"]
            _start(desk, [q.text for q in asked], chosen_mode("checklist"), within, len(within or names) * each)

    if state.loaded_list:
        st.session_state["checklist_text"], state.loaded_list = state.loaded_list, ""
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
        with st.popover("Load a list", icon=":material/upload:", key=f"upload:{state.upload_key}"):
            file_box("Text, CSV, XLSX or JSON Lines", load)
        choose_mode("checklist", "quote")
        choose_documents("checklist", names)
        st.toggle("Each document alone", True, key="checklist_each", persist_state="session")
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
    desk.jobs.forget("checklist")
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
        extent = f"{count(len(ids), 'answer')} to {count(len(questions), 'question')}"
        show(
            "grid",
            el(".toolbar", el("span.quiet", extent), export_menu(desk, ids)),
            table(headers, drawn, ".grid"),
            _left_out(desk),
        )


def _left_out(desk: Desk) -> Element | None:
    if not (names := desk.saved.unreadable()):
        return None
    return notice(
        "warning", f"Not asked, because {count(len(names), 'file')} could not be read: {clipped(', '.join(names), 300)}"
    )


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
