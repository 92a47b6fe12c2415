"""The History page: every saved answer, to find again and to export."""

import streamlit as st

from ....core.records import Answer
from ..cards import title_of
from ..choices import one_page
from ..downloads import export_menu
from ..elements import Action, Child, Element, button, el, show
from ..parts import clipped, count, empty, heading, table, when
from ..sources import show_drawer
from ..state import go_to, open_answer, tab
from ..workspace import Desk, Workspace

_PAGE_SIZE = 25
_STATUSES = {
    "answered": ("Answered", "supported"),
    "unknown": ("I do not know", "unchecked"),
    "error": ("Error", "contradicted"),
}


def draw(workspace: Workspace, desk: Desk) -> None:
    state = tab()
    show("heading", heading("History", "Every answer and draft report, with its sources as they were cited."))
    if not desk.saved.newest_number():
        show(
            "history",
            empty(
                "Nothing asked yet",
                "Answers are saved as they are given.",
                button(".primary", "Ask a question", go_to, "ask"),
            ),
        )
        return
    words = st.text_input(
        "Find",
        key="history_filter",
        placeholder="Find in questions and answers",
        icon=":material/search:",
        label_visibility="collapsed",
        live=True,
    )
    ids = desk.saved.matching(words)

    def select_all() -> None:
        state.selected |= set(ids)

    def clear() -> None:
        state.selected = set()

    listing = st.container()
    rows = [_row(answer) for answer in desk.saved.get(*one_page(ids, _PAGE_SIZE, "history_page"))]
    selected = [key for key in reversed(desk.saved.matching("")) if key in state.selected] if state.selected else []
    tools = el(
        ".toolbar",
        el("span.quiet", count(len(ids), "answer") + " found" * bool(words)),
        button(".tool", "Select all found", select_all) if words and ids else None,
        [button(".tool", "Clear selection", clear), export_menu(desk, selected, f"Export {len(selected):,} selected")]
        if selected
        else None,
        export_menu(desk, None, "Export all"),
    )
    with listing:
        show("history", tools, table(("", "Question", "Result", "Saved"), rows, ".history") if rows else None)
    show_drawer(desk)


def _select(answer_id: str) -> None:
    tab().selected ^= {answer_id}


def _open_report(answer_id: str) -> None:
    tab().draft = answer_id
    go_to("draft")


def _row(answer: Answer) -> Element:
    is_draft = answer.mode == "check"
    failed = sum(claim.verdict != "supported" for claim in answer.claims)
    status, tone = ("Draft", "unchecked") if is_draft else _STATUSES[answer.status]
    summary = (
        f"{count(len(answer.claims), 'claim')}, {failed:,} not supported" if is_draft else answer.reason or answer.text
    )
    scope = f" — {clipped(', '.join(answer.searched.within), 80)}" if answer.searched.within else ""
    checked = "true" if answer.id in tab().selected else "false"
    cells: list[Child] = [
        el(
            "button.tick",
            role="checkbox",
            aria_checked=checked,
            aria_label=f"Select {answer.question}",
            data_action=Action(_select, answer.id),
        ),
        [
            button(".title", title_of(answer) + scope, _open_report if is_draft else open_answer, answer.id),
            el("small.quiet", clipped(summary, 170)),
        ],
        el(f"span.badge.{tone}", status),
        when(answer.created),
    ]
    return el("tr", (el("td", cell) for cell in cells), data_key=answer.id)
