"""The Review page: a queue of claims to decide on, how often people agree with the checker, and changed sources."""

import streamlit as st

from ....audit.recheck import Change, Recheck
from ....audit.reviews import MEANINGS, Agreement, Decision, Queued, all_claims
from ....core.errors import QuothError
from ....core.records import WORST_FIRST, Answer, Claim, Progress, Verdict
from ..cards import judged, opening, reviewed, title_of
from ..choices import one_page
from ..elements import Action, Element, button, el, show
from ..jobs import Job
from ..parts import badge, clipped, count, empty, heading, job_state, notice, table, when
from ..sources import chosen_source, show_drawer, show_source
from ..state import close, open_answer, review_claim, tab
from ..workspace import Desk, Workspace

_QUEUED_SHOWN = 30
_PAGE_SIZE = 25


def draw(workspace: Workspace, desk: Desk) -> None:
    show("heading", heading("Review", "Your decision is kept beside the checker's verdict, and never replaces it."))
    views = {"Queue": _queue, "Decisions": _decisions, "Agreement": _agreement, "Changed sources": _changes}
    chosen = st.segmented_control(
        "View",
        list(views),
        default="Queue",
        required=True,
        key="review_view",
        label_visibility="collapsed",
        on_change=close,
    )
    views[chosen](desk)


def _queue(desk: Desk) -> None:
    state, audit = tab(), desk.library.audit
    queued = audit.queue(_QUEUED_SHOWN)
    if not queued and not state.reviewing:
        show("queue", empty("Nothing to review", "Claims from answers and drafts wait here, the doubtful ones first."))
        return
    # Pinned, so that a claim that arrives meanwhile cannot take the place of the one being read.
    state.reviewing = state.reviewing or (queued[0].answer_id, queued[0].number)
    answer_id, number = state.reviewing
    [answer] = desk.saved.get(answer_id)
    claim = all_claims(answer)[number - 1]
    spans = (*claim.citations, *claim.conflicts)
    citation = clicked if (clicked := chosen_source(answer)) in spans and state.opened else next(iter(spans), None)
    left, right = st.container(key="reviewing").columns([1.08, 1], gap="medium")
    with left:
        with st.container(border=True, key="decision"):
            withheld = " · withheld from the answer" * (number > len(answer.claims))
            show(
                "claim",
                el("p.quiet", "Draft: " * (answer.mode == "check") + title_of(answer) + withheld),
                judged(answer.id, claim, showing=citation),
                (reviewed(review) for review in audit.reviews(answer.id) if review.claim == number),
            )
            _decide(desk, answer, number, claim)
        waiting = sum(row.claims - row.reviewed for row in audit.agreement())
        rows = [_queued(item, (item.answer_id, item.number) == state.reviewing) for item in queued]
        show("queue", el("h3", f"{count(waiting, 'claim')} waiting, the doubtful first"), el(".queue", rows))
    with right, st.container(key="beside"):
        if citation:
            show_source(desk, answer, citation, "source")
        else:
            show("source", el("section.document.vacant", el("p", "This claim cites nothing.")))


def _decide(desk: Desk, answer: Answer, number: int, claim: Claim) -> None:
    state, fields = tab(), st.session_state
    # The keys name the claim, so that a second click cannot land on the next one.
    suffix = f"{answer.id}:{number}:{state.reviews_made}"

    def decide(decision: Decision, verdict: Verdict | None = None) -> None:
        reviewer, note = fields["reviewer"], fields[f"note:{suffix}"]
        try:
            made = desk.library.audit.review(answer.id, number, decision, reviewer=reviewer, note=note, verdict=verdict)
        except QuothError as error:
            state.message = str(error)
            return
        st.toast(f"{made.outcome.capitalize()}.", icon=":material/check:", duration=2)
        state.message, state.reviewing, state.reviews_made = "", None, state.reviews_made + 1
        close()

    with st.container(horizontal=True, gap="xsmall"):
        st.text_input("Your name", key="reviewer", persist_state="session", width=180)
        st.text_input("Note", key=f"note:{suffix}", placeholder="Why, if it needs saying", autocomplete="off")
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Accept", f"accept:{suffix}", MEANINGS["accept"], decide, ("accept",), icon=":material/check:")
        st.button("Reject", f"reject:{suffix}", MEANINGS["reject"], decide, ("reject",), icon=":material/close:")
        key = f"override:{suffix}"
        others = [verdict for verdict in WORST_FIRST if verdict != claim.verdict]
        st.menu_button(
            "Override", others, key=key, format_func=str.capitalize, on_click=lambda: decide("override", fields[key])
        )
    show("message", state.message and notice("error", state.message))


def _queued(item: Queued, is_current: bool) -> Element:
    flags = [word for word, holds in (("Withheld", item.withheld), ("Sources disagree", item.claim.conflicts)) if holds]
    return el(
        "button.queued",
        el("span.flags", badge(item.claim.verdict), (el("span.quiet", flag) for flag in flags)),
        el("span", clipped(item.claim.text, 160), dir="auto"),
        data_action=Action(review_claim, item.answer_id, item.number),
        aria_current=is_current,
    )


def _decisions(desk: Desk) -> None:
    def again(answer_id: str, number: int) -> None:
        review_claim(answer_id, number)
        st.session_state["review_view"] = "Queue"

    listing, rows = st.container(), []
    for review in one_page(desk.library.audit.reviews()[::-1], _PAGE_SIZE, "decisions_page"):
        claim = all_claims(desk.saved.get(review.answer_id)[0])[review.claim - 1]
        cells = (
            clipped(claim.text, 200),
            badge(claim.verdict),
            reviewed(review),
            button(".tool", "Review again", again, review.answer_id, review.claim),
        )
        rows.append(el("tr", (el("td", cell) for cell in cells)))
    with listing:
        none = empty(
            "No decisions yet", "Every decision stays on record. The latest on a claim is the one that stands."
        )
        show("decisions", table(("Claim", "Verdict", "Decision", ""), rows, ".decisions") if rows else none)


def _agreement(desk: Desk) -> None:
    rows = desk.library.audit.agreement()
    most = max(row.claims for row in rows)
    if not most:
        show("agreement", empty("No verdicts yet", "Ask a question or check a draft."))
        return
    legend = el(
        "p.legend",
        (
            el("span", el(f"i.{kind}"), words)
            for kind, words in (
                ("agreed", "Reviewer agreed"),
                ("disagreed", "Reviewer disagreed"),
                ("waiting", "No comparison"),
            )
        ),
    )
    caution = "The queue puts doubtful claims first, so these shares describe the reviewed claims, not all of them."
    headers = "Verdict", "Claims", "", "Reviewed", "Agreement"
    show(
        "agreement",
        table(headers, (_bar(row, most) for row in reversed(rows)), ".chart"),
        legend,
        el("p.quiet", caution),
    )


def _bar(row: Agreement, most: int) -> Element:
    compared = 0 if row.rate is None else row.reviewed
    parts = {"agreed": row.agreed, "disagreed": compared - row.agreed, "waiting": row.claims - compared}
    bar = el(
        ".stack", (el(f"i.{kind}", style=f"width: {n / most:.2%}", title=f"{n:,}") for kind, n in parts.items() if n)
    )
    rate = "–" if row.rate is None else f"{row.rate:.0%} ({row.agreed:,} of {row.reviewed:,})"
    return el(
        "tr", (el("td", cell) for cell in (badge(row.verdict), f"{row.claims:,}", bar, f"{row.reviewed:,}", rate))
    )


def _changes(desk: Desk) -> None:
    def work(job: Job) -> None:
        job.report(Progress("Comparing"))
        job.results += desk.library.audit.recheck()

    def start() -> None:
        desk.jobs.forget("recheck")
        desk.jobs.start("recheck", "saved answers", work)

    job = next(reversed(desk.jobs.of("recheck")), None)
    st.button("Recheck saved answers", type="primary", on_click=start, disabled=bool(job and not job.finished))
    if job is None:
        show(
            "changes",
            el("p.quiet", "Compares what each saved answer cites with the documents as they were last added."),
        )
    elif job.error or not job.finished:
        show("changes", job_state(desk, job))
    else:
        listing = st.container()
        changed: list[Recheck] = [result for result in reversed(job.results) if result.status == "changed"]
        cards = [_changed(result) for result in one_page(changed, _PAGE_SIZE, "changes_page")]
        share = f"{len(changed):,} of {count(len(job.results), 'answer')}"
        summary = f"As of {when(job.created)}, the sources of {share} have changed."
        with listing:
            show("changes", el("p", summary), cards)
    show_drawer(desk)


def _changed(result: Recheck) -> Element:
    def side_by_side(change: Change) -> Element:
        old = el(
            "button.source",
            el("span.place", f"Cited: {change.old.place}"),
            el("span.quote", change.old.quote),
            data_action=opening(result.id, change.old),
        )
        new = (
            [el("span.place", f"Now: {change.new.place}"), el("span.quote", change.new.quote)]
            if change.new
            else el("span.place", "Now: nothing")
        )
        why = el("p.verdict", el("span.badge.partial", change.status.capitalize()), el("span.quiet", change.reason))
        return el(".change", why, el(".pair", old, el(".source", new)))

    title = el("h2", button(".title", result.question, open_answer, result.id))
    return el(
        "article.changed", title, map(side_by_side, result.changes), (notice("note", note) for note in result.notes)
    )
