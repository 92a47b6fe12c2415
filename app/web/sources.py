"""A citation in its document: on the original page, or in the text around it."""

from base64 import b64encode

import streamlit as st

from ...audit.answers import cited
from ...audit.views import PageImage, View
from ...core.records import Answer, Citation
from .cards import answer_card, judged, standing_reviews
from .elements import Child, Element, el, show
from .parts import notice
from .state import close, tab
from .workspace import Desk


def chosen_source(answer: Answer) -> Citation | None:
    """The one of its sources that was clicked, else its first."""
    opened = tab().opened
    span = opened.span if opened and opened.answer_id == answer.id else None
    clicked = (c for c in (*cited(answer), *answer.searched.nearest) if (c.version, c.start, c.end) == span)
    return next(clicked, None) or next(iter(answer.citations), None)


def show_source(desk: Desk, answer: Answer, citation: Citation, key: str) -> None:
    view, opened = _view(desk, citation), tab().opened
    is_nearest = citation in answer.searched.nearest
    moment = f"{citation.version}:{citation.start}:{citation.end}:{tab().openings}"
    show(
        key,
        el(
            "section.document",
            el("header", el("b", citation.place)),
            notice("warning", "This passage is only near the question. It is not an answer.") if is_nearest else None,
            notice("warning", "The document has since changed or gone. This is the version that was cited.")
            if view.superseded and not view.reason
            else None,
            view.reason and notice("warning", view.reason),
            el(".scrolls", [_page(view, page, moment) for page in view.pages] or _in_context(view, moment), tabindex=0),
            aria_label="Source",
            data_reveal=tab().openings if opened and opened.span else None,
        ),
    )
    if view.locked:
        field = f"password:{citation.sha256}"

        def unlock() -> None:
            tab().passwords[citation.sha256] = st.session_state[field]

        st.text_input("Password", type="password", key=field, on_change=unlock, autocomplete="off")


def show_drawer(desk: Desk) -> None:
    """The opened answer with its source, over a page that has no room beside it."""
    if tab().opened:
        _drawer(desk)


@st.dialog("Source", width=760, position="right", on_dismiss=close)
def _drawer(desk: Desk) -> None:
    if not (opened := tab().opened) or tab().go_to:
        st.rerun()
    [answer] = desk.saved.get(opened.answer_id)
    citation = chosen_source(answer)
    if answer.mode != "check":
        show("drawer_answer", answer_card(desk, answer, showing=citation))
    else:
        standing = standing_reviews(desk, answer)
        claims = [(n, c) for n, c in enumerate(answer.claims, 1) if citation in (*c.citations, *c.conflicts)]
        show("drawer_answer", [judged(answer.id, claim, standing.get(n), showing=citation) for n, claim in claims])
    if citation:
        show_source(desk, answer, citation, "drawer_source")


def _view(desk: Desk, citation: Citation) -> View:
    """Drawing a page is slow, so the last one is kept until the citation, its password or its document changes."""
    state = tab()
    password = state.passwords.get(citation.sha256)
    key = citation, password, desk.library.store.documents.named(citation.document)["version"]
    if state.view is None or state.view[0] != key:
        state.view = key, desk.library.audit.view(citation, password)
    return state.view[1]


def _page(view: View, page: PageImage, moment: str) -> Element:
    caption = f"Page {page.page}" + f", printed as {page.label}" * (page.label not in ("", str(page.page)))
    picture = f"data:image/png;base64,{b64encode(page.png).decode()}"
    image = el("img", src=picture, alt=f"{caption} of {view.citation.document}, highlighting: {view.citation.quote}")
    anchor = None
    if page.boxes and page is view.pages[0]:
        anchor = el("i.anchor", style=f"top: {min(box.top for box in page.boxes):.2%}", data_reveal=moment)
    sheet = el("button.sheet", image, anchor, data_enlarges=True, title="Enlarge")
    return el("figure", el("figcaption", caption), sheet)


def _in_context(view: View, moment: str) -> Child:
    citation = view.citation
    # What governs the quote, such as a table's header, may stand above the text that is shown.
    above = [el("p.context", span.quote) for span in citation.context if span.quote not in view.before]
    *before, opening = view.before.split("\n")
    closing, *after = view.after.split("\n")
    marked = [opening, el("mark", citation.quote, data_reveal=moment), closing]
    return el(".passage", above, (el("p", line, dir="auto") for line in (*before, marked, *after)))
