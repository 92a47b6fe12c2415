"""The page that cite-checks a draft, and shows it marked up with the source beside each claim."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from ....audit.reviews import Review
from ....core.records import WORST_FIRST, Answer, Claim
from ..cards import as_text, footer, grounds, remarks, standing_reviews, title_of, verdict_line
from ..choices import choose_documents, choose_saved, chosen_documents, one_page
from ..elements import Child, Element, el, show
from ..file_box import file_box
from ..parts import badge, count, empty, heading, notice, unfinished, when
from ..sources import show_drawer
from ..state import tab
from ..workspace import Desk, Workspace

_EARLIER = 20
_PAGE_SIZE = 100


class Paragraph(NamedTuple):
    """`claims` are in reading order, each with its number in the report."""

    start: int
    end: int
    claims: list[tuple[int, Claim]]


def draw(workspace: Workspace, desk: Desk) -> None:
    state, jobs = tab(), unfinished(desk, "draft")
    show("heading", heading("Check a draft", "Each statement in it is checked against the documents."))
    _submit(desk)
    show("jobs", jobs)
    if jobs:  # An earlier report would pass for this draft's.
        return
    ids = dict.fromkeys(filter(None, [*desk.saved.drafts(_EARLIER), state.draft]))
    reports = {report.id: report for report in desk.saved.get(*ids)}
    if not reports:
        show("report", empty("No draft checked yet", "Paste a memo or upload one, in any format that Quoth reads."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {key: f"{title_of(report)} · {when(report.created)}" for key, report in reports.items()}
        chosen = choose_saved("Report", titles, state.draft)
        doubtful = st.toggle("Only what needs attention", key="draft_doubtful")
    _show_report(desk, reports[chosen], doubtful)
    show_drawer(desk)


def paragraphs(draft: str, claims: Sequence[Claim]) -> list[Paragraph]:
    """The draft's lines with their claims. Lines that one claim runs across stay together."""
    waiting = sorted(enumerate(claims, 1), key=lambda item: -(item[1].start or 0))
    found: list[Paragraph] = []
    reach = 0
    for line in re.finditer(r"[^\n]+", draft):
        if line.start() < reach:
            found[-1] = found[-1]._replace(end=line.end())
        else:
            found.append(Paragraph(line.start(), line.end(), []))
        while waiting and (waiting[-1][1].start or 0) < line.end():
            found[-1].claims.append(waiting.pop())
            reach = max(reach, found[-1].claims[-1][1].end or 0)
    return found


def _submit(desk: Desk) -> None:
    state = tab()
    within = chosen_documents("draft")

    def start(title: str, check: Callable[..., Answer], within: list[str]) -> None:
        state.draft = state.message = ""
        desk.jobs.forget("draft")
        desk.jobs.start("draft", title, lambda job: check(within=within, progress=job.report))

    def check_text() -> None:
        if (text := st.session_state["draft_text"]).strip():
            start("Pasted draft", partial(desk.library.check, text), chosen_documents("draft"))
        else:
            state.message = "Paste a draft first, or upload one."

    def check_file(name: str, data: bytes) -> None:
        start(name, partial(desk.library.check_file, name, data), within)

    st.text_area(
        "Draft",
        key="draft_text",
        placeholder="Paste your draft",
        height=130,
        label_visibility="collapsed",
        persist_state="session",
    )
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Check", type="primary", on_click=check_text)
        with st.popover("Upload a draft", icon=":material/upload:", key=f"upload:{state.upload_key}"):
            file_box("A file in any format that Quoth reads", check_file)
        choose_documents("draft", desk.saved.searchable())
    show("message", state.message and notice("error", state.message))


def _show_report(desk: Desk, report: Answer, only_doubtful: bool) -> None:
    draft, standing = report.draft or "", standing_reviews(desk, report)
    verdicts = Counter(claim.verdict for claim in report.claims)
    tally = [el("span", badge(verdict), f" {verdicts[verdict]:,}") for verdict in WORST_FIRST if verdicts[verdict]]
    if disputed := sum(bool(claim.conflicts) for claim in report.claims):
        tally.append(el("span", el("span.badge.partial", "Sources disagree"), f" {disputed:,}"))
    found = paragraphs(draft, report.claims)
    if only_doubtful:
        found = [p for p in found if any(_tone(claim) != "supported" for _, claim in p.claims)]
    place = st.container()
    rows = [_row(report, paragraph, standing) for paragraph in one_page(found, _PAGE_SIZE, "draft_page")]
    with place:
        show(
            "report",
            el(
                "article.report",
                el(".tally", el("b", count(len(report.claims), "claim")), tally),
                footer(desk, report, as_text(report, standing)),
                report.reason and notice("warning", f"Nothing was checked: {report.reason}."),
                remarks(report),
                rows or el("p.quiet", "Nothing here needs attention." * bool(report.claims)),
            ),
        )


def _row(report: Answer, paragraph: Paragraph, standing: dict[int, Review]) -> Element:
    notes = [
        el(
            f".margin.{_tone(claim)}",
            el("span.number", str(order)),
            verdict_line(claim),
            grounds(report.id, claim, standing.get(number)),
        )
        for order, (number, claim) in enumerate(paragraph.claims, 1)
    ]
    return el(".paragraph", el("p.prose", marked(report.draft or "", paragraph), dir="auto"), el("aside", notes))


def _tone(claim: Claim) -> str:
    """A claim that another source contradicts never looks settled."""
    return "partial" if claim.verdict == "supported" and claim.conflicts else claim.verdict


def marked(draft: str, paragraph: Paragraph) -> Iterator[Child]:
    at = paragraph.start
    for order, (_, claim) in enumerate(paragraph.claims, 1):
        start, end = max(claim.start or 0, at), max(claim.end or 0, at)
        label = f"{order} {claim.verdict}" + ", but sources disagree" * bool(claim.conflicts)
        yield draft[at:start]
        yield el(f"mark.{_tone(claim)}", draft[start:end], data_label=label)
        at = end
    yield draft[at : paragraph.end]
