"""The Documents page: add files, see what could be read, and remove them."""

from collections import Counter
from pathlib import Path

import streamlit as st

from ....core.records import Document, FileReport
from ..choices import one_page
from ..elements import Child, Element, button, el, show
from ..jobs import Job
from ..parts import count, empty, heading, job_state, notice, table, when
from ..state import enter, go_to, tab
from ..uploads import drop_zone
from ..workspace import Desk, Workspace

_PAGE_SIZE = 50
_MOST_REPORTS = 20
_MOST_PAGES_LISTED = 30


def draw(workspace: Workspace, desk: Desk) -> None:
    jobs = desk.jobs.of("documents")
    documents = desk.library.documents()
    show(
        "heading",
        heading("Documents", f"In {workspace.libraries().get(desk.library.folder, '')}, kept at {desk.library.folder}"),
    )
    if desk.is_sample:
        _lead_away(workspace)
    else:
        _add(desk)
    show("jobs", (_job(desk, job) for job in reversed(jobs) if job.error or not (desk.is_sample and job.finished)))
    if documents:
        _list(desk, documents)
    elif not desk.jobs.running():
        show(
            "listing", empty("No documents yet", "Add files or a folder. Your own files are only read, never changed.")
        )
    if tab().removing:
        _confirm_removal(desk, tab().removing)


def _lead_away(workspace: Workspace) -> None:
    def open_own() -> None:
        enter(workspace.own)
        go_to("documents")

    words = el(
        "span", "This is the sample. Your own files go into your own library, so the two are never cited together."
    )
    show("sample", notice("note", words, button(".primary", "Add files to my library", open_own)))


def _add(desk: Desk) -> None:
    def ingest() -> None:
        # A file manager's "Copy as path" adds the quotes.
        if typed := st.session_state["folder_path"].strip().strip('"'):
            desk.ingest([Path(typed)], st.session_state["folder_password"] or None)

    show("drop", drop_zone(desk))
    with st.popover("Add a folder", icon=":material/create_new_folder:"), st.form("folder", border=False, width=360):
        hint = "Adding it again takes in what has changed there."
        st.text_input("A folder on this computer", key="folder_path", placeholder="~/contracts", help=hint)
        st.text_input("Password, if a PDF is locked", type="password", key="folder_password", autocomplete="off")
        st.form_submit_button("Add", type="primary", on_click=ingest)


def _job(desk: Desk, job: Job) -> Element:
    def dismiss(job_id: str) -> None:
        desk.jobs.dismiss(job_id)

    reports: list[FileReport] = job.results[:]
    tally = ", ".join(f"{number:,} {status}" for status, number in Counter(r.status for r in reports).items())
    remarked = sorted((r for r in reports if r.reason or r.unread_pages), key=lambda r: r.status != "failed")
    lines = [
        el("li", el("b", r.document), f" {r.status}: ", _problems(r.unread_pages, r.reason))
        for r in remarked[:_MOST_REPORTS]
    ]
    if remarked[_MOST_REPORTS:]:
        lines.append(el("li", f"And {len(remarked) - _MOST_REPORTS:,} more."))
    done = job.finished and not job.error
    return el(
        ".batch",
        el(
            "header",
            el("b", job.title),
            el("span.quiet", tally),
            button(".tool", "Dismiss", dismiss, job.id) if done else None,
        ),
        None if done else job_state(desk, job),
        el("ul", lines) if lines else None,
        data_key=job.id,
    )


def _list(desk: Desk, documents: list[Document]) -> None:
    troubled = [d for d in documents if d.error or d.unread_pages or d.warnings]
    with st.container(horizontal=True, vertical_alignment="center"):
        words = st.text_input(
            "Find", key="documents_filter", placeholder=f"Find among {count(len(documents), 'document')}",
            icon=":material/search:", label_visibility="collapsed", live=True,
        ).casefold().split()  # fmt: skip
        only = st.toggle(f"Not fully read ({len(troubled):,})", key="documents_troubled")
    found = [d for d in (troubled if only else documents) if all(word in d.document.casefold() for word in words)]
    listing = st.container()
    rows = [_row(desk, document) for document in one_page(found, _PAGE_SIZE, "documents_page")]
    with listing:
        headers = "Document", "Status", "Pages", "Passages", "Added", ""
        show("listing", table(headers, rows, ".documents") if rows else el("p.quiet", "No document matches."))


def _row(desk: Desk, document: Document) -> Element:
    def remove(name: str) -> None:
        tab().removing = name

    problems = _problems(document.unread_pages, document.error, *document.warnings)
    status = (
        ("Not read", "contradicted")
        if document.version is None
        else ("Partly read", "partial")
        if problems
        else ("Ready", "supported")
    )
    if document.version and document.error:
        status = "Older version", "partial"
    action = button(".tool", "Remove", remove, document.document)
    cells: list[Child] = [
        [el("span.name", document.document, title=document.source), problems and el("small.quiet", problems)],
        el(f"span.badge.{status[1]}", status[0]),
        f"{document.page_count:,}" if document.page_count else "–",
        f"{document.passage_count:,}" if document.passage_count else "–",
        when(document.ingested) if document.ingested else "–",
        None if desk.is_sample else action,
    ]
    return el("tr", (el("td", cell) for cell in cells), data_key=document.document)


def _problems(pages: tuple[int, ...], *reasons: str | None) -> str:
    listed = ", ".join(map(str, pages[:_MOST_PAGES_LISTED]))
    more = f" and {len(pages) - _MOST_PAGES_LISTED:,} more" if pages[_MOST_PAGES_LISTED:] else ""
    problems = "; ".join(filter(None, (*reasons, listed and f"unread pages: {listed}{more}")))
    return problems.replace("with --password", "in the password box, and add the file again")


def _keep() -> None:
    tab().removing = ""


@st.dialog("Remove this document?", on_dismiss=_keep)
def _confirm_removal(desk: Desk, name: str) -> None:
    effect = "It is no longer searched. Saved answers keep their quotes of it, and your own file is not touched."
    show("removing", el("p", el("b", name)), el("p", effect))
    purge = st.checkbox("Also erase its text from saved answers, and remove identical copies. This cannot be undone.")
    with st.container(horizontal=True, horizontal_alignment="right"):
        cancelled = st.button("Cancel")
        confirmed = st.button("Purge" if purge else "Remove", type="primary")
    if confirmed:
        desk.remove(name, purge=purge)
    if confirmed or cancelled:
        _keep()
        st.rerun()
