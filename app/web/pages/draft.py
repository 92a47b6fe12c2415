"""The page that cite-checks a draft, and shows it marked up with the source beside each claim."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import streamlit as st

from ....audit.reviews import Review
from ....core.records import WORST_FIRST, Answer, Claim
from ..cards import as_text, footer, grounds, remarks, standing_reviews, verdict_line
from ..elements import Child, Element, el, show
from ..jobs import Job
from ..parts import badge, choose_documents, clipped, count, empty, heading, job_state, notice, one_page, when
from ..sources import show_drawer
from ..state import tab
from ..uploads import take
from ..workspace import Desk, Workspace

_EARLIER = 20
_PAGE_SIZE = 100


class Paragraph(NamedTuple):
    """`claims` are in reading order, each with its number in the report."""

    start: int
    end: int
    claims: list[tuple[int, Claim]]


def draw(workspace: Workspace, desk: Desk) -> None:
    state, jobs = tab(), desk.jobs.of("draft")
    show("heading", heading("Check a draft", "Each statement in it is checked against the documents."))
    reports = desk.saved.get(*desk.saved.drafts(_EARLIER))
    _submit(desk)
    show(
        "jobs",
        (el(".batch", el("header", el("b", j.title)), job_state(desk, j)) for j in jobs if j.error or not j.finished),
    )
    if not reports:
        if not jobs:
            show("report", empty("No draft checked yet", "Paste a memo or upload one, in any format that Quoth reads."))
        return
    labels = {report.id: f"{when(report.created)} · {_title(report)}" for report in reports}
    if state.draft and state.draft not in labels:
        labels[state.draft] = _title(desk.saved.get(state.draft)[0])
    with st.container(horizontal=True, vertical_alignment="center"):
        first = list(labels).index(state.draft) if state.draft else 0
        key = f"report:{reports[0].id}:{state.draft}"
        chosen = st.selectbox("Report", labels, first, lambda key: labels[key], key, label_visibility="collapsed")
        doubtful = st.toggle("Only what needs attention", key="draft_doubtful")
    _show_report(desk, desk.saved.get(chosen)[0], doubtful)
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
    key = f"draft_file:{state.library}:{state.uploads}"

    def check_text() -> None:
        text, state.draft = st.session_state["draft_text"], ""
        state.message = "" if text.strip() else "Paste a draft first, or upload one."
        if text.strip():
            desk.jobs.start(
                "draft", "Pasted draft", lambda job: desk.library.check(text, within=within, progress=job.report)
            )

    def check_file() -> None:
        for name, data in take(key):

            def work(job: Job, name: str = name, data: bytes = data) -> None:
                desk.library.check_file(name, data, within=within, progress=job.report)

            desk.jobs.start("draft", name, work)
            state.uploads, state.draft, state.message = state.uploads + 1, "", ""

    st.text_area(
        "Draft",
        key="draft_text",
        placeholder="Paste your draft",
        height=130,
        label_visibility="collapsed",
        persist_state="session",
    )
    with st.container(horizontal=True, gap="xsmall", key="draft_tools"):
        st.button("Check", type="primary", on_click=check_text)
        with st.popover("Upload a draft", icon=":material/upload:", key=f"upload_{key}"):
            st.file_uploader("Draft file", key=key, on_change=check_file, label_visibility="collapsed", width=380)
        within = choose_documents(desk, desk.saved.searchable(), "draft_within")
    show("message", state.message and notice("error", state.message))


def _title(report: Answer) -> str:
    pasted = report.question == "draft.md"
    return clipped((report.draft or "").partition("\n")[0], 70) if pasted else report.question


def _show_report(desk: Desk, report: Answer, only_doubtful: bool) -> None:
    draft, standing = report.draft or "", standing_reviews(desk, report)
    verdicts = Counter(claim.verdict for claim in report.claims)
    tally = [el("span", badge(verdict), f" {verdicts[verdict]:,}") for verdict in WORST_FIRST if verdicts[verdict]]
    if disputed := sum(bool(claim.conflicts) for claim in report.claims):
        tally.append(el("span", el("span.badge.partial", "Sources disagree"), f" {disputed:,}"))
    found = paragraphs(draft, report.claims)
    if only_doubtful:
        found = [p for p in found if any(c.verdict != "supported" or c.conflicts for _, c in p.claims)]
    marked = st.container()
    rows = [_row(report, paragraph, standing) for paragraph in one_page(found, _PAGE_SIZE, "draft_page")]
    with marked:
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
            f".margin.{claim.verdict}",
            el("span.number", str(order)),
            verdict_line(claim),
            grounds(report.id, claim, standing.get(number)),
        )
        for order, (number, claim) in enumerate(paragraph.claims, 1)
    ]
    return el(".paragraph", el("p.prose", _marked(report.draft or "", paragraph), dir="auto"), el("aside", notes))


def _marked(draft: str, paragraph: Paragraph) -> Iterator[Child]:
    at = paragraph.start
    for order, (_, claim) in enumerate(paragraph.claims, 1):
        start, end = max(claim.start or 0, at), max(claim.end or 0, at)
        yield draft[at:start]
        yield el(f"mark.{claim.verdict}", draft[start:end], data_label=f"{order} {claim.verdict}")
        at = end
    yield draft[at : paragraph.end]
