"""What surrounds every page: the sidebar, the choice of library, and keeping up with background work."""

from functools import partial

import streamlit as st

from ...core.errors import QuothError
from .accuracy import accuracy
from .elements import Action, asset, button, el, show
from .jobs import explained
from .pages import ask, checklist, documents, draft, history, review
from .parts import clipped, notice, progress
from .state import close, enter, go_to, tab
from .workspace import Desk, Workspace

_PAGES = {
    "ask": ("Ask", "forum", ask.draw),
    "documents": ("Documents", "folder_open", documents.draw),
    "draft": ("Check a draft", "spellcheck", draft.draw),
    "checklist": ("Checklist", "grid_on", checklist.draw),
    "review": ("Review", "rule", review.draw),
    "history": ("History", "history", history.draw),
}
_BUSY = {
    "question": "Answering",
    "documents": "Updating",
    "draft": "Checking",
    "checklist": "Checklist",
    "recheck": "Rechecking",
}


def draw(workspace: Workspace) -> None:
    st.set_page_config(page_icon=asset("icon.svg"), layout="wide", initial_sidebar_state=240)
    st.logo(asset("logo.svg"), size="large", icon_image=asset("icon.svg"))
    st.html(f"<style>{asset('page.css')}{asset('parts.css')}{asset('answers.css')}</style>")
    if "tab" not in st.session_state:
        enter(workspace.latest)
    with st.sidebar:
        _choose_library(workspace)
    desk = workspace.desk(tab().library)
    workspace.latest = desk.library.folder
    pages = {
        path: st.Page(
            partial(page, workspace, desk), title=title, icon=f":material/{icon}:", url_path=path, default=path == "ask"
        )
        for path, (title, icon, page) in _PAGES.items()
    }
    current = st.navigation(list(pages.values()))
    st.set_page_config(page_title=f"{current.title} · Quoth")
    if wanted := tab().go_to:
        tab().go_to = ""
        st.switch_page(pages[wanted])
    if st.session_state.get("page") != current.title:
        st.session_state["page"] = current.title
        tab().message = ""
        close()
    with st.sidebar:
        _show_activity(workspace, desk, current.url_path or "question")
        show("accuracy", accuracy(desk.library.settings))
    current.run()


def explain(error: Exception) -> bool:
    # Any click draws the page again.
    show("failure", notice("error", el("span", explained(error)), button(".tool", "Go on", close)))
    return True


def _choose_library(workspace: Workspace) -> None:
    names = workspace.libraries()
    # Keyed by the library, so that it follows a switch that was made elsewhere on the page.
    key = f"library:{tab().library}"
    chosen = list(names).index(tab().library) if tab().library in names else None
    st.selectbox(
        "Library", names, chosen, lambda folder: names[folder], key, on_change=lambda: enter(st.session_state[key])
    )
    st.button("New library", icon=":material/add:", type="tertiary", on_click=_creating, args=(True,))
    if tab().creating:
        _new_library(workspace)


def _creating(is_creating: bool = False) -> None:
    tab().creating = is_creating


@st.dialog("New library", on_dismiss=_creating)
def _new_library(workspace: Workspace) -> None:
    with st.form("new_library", border=False):
        name = st.text_input("Name", placeholder="Matter 12", help="A library shares nothing with another.")
        if not st.form_submit_button("Create", type="primary"):
            return
    try:
        enter(workspace.create(name))
    except QuothError as error:
        show("new_library_error", notice("error", str(error)))
        return
    tab().go_to = "documents"
    st.rerun()


def _show_activity(workspace: Workspace, desk: Desk, page: str) -> None:
    """Shows the work that `page` does not, and redraws the page whenever a job has got further."""
    warming = workspace.warming

    def state() -> object:
        jobs = [(job.id, job.step, job.stopping, len(job.results)) for job in desk.jobs.running()]
        return jobs, desk.jobs.started, warming.can_quote, warming.finished

    def look_again() -> None:
        """The browser calls this after an upload, and the run that follows finds the new job."""

    def warm_again() -> None:
        warming.start()

    drawn, running = state(), desk.jobs.running()
    elsewhere = [job for job in running if job.kind != page]
    failed = page != "documents" and any(
        job.error or any(report.status == "failed" for report in job.results)
        for job in desk.jobs.of("documents")
        if job.finished
    )
    asking = any(job.kind == "question" for job in running)

    @st.fragment(run_every=0.25 if asking else 1 if running or not warming.finished else None)
    def follow() -> None:
        if st.session_state["drawn"] and (state() != drawn or tab().go_to):
            st.rerun()
        st.session_state["drawn"] = True
        show(
            "activity",
            el(
                ".activity",
                el("button", hidden=True, data_refresh=True, data_action=Action(look_again)),
                None if warming.finished else progress(warming.step),
                warming.error and notice("error", el("span", warming.error), button(".tool", "Try again", warm_again)),
                (
                    el(".busy", el("b", f"{_BUSY[job.kind]}: {clipped(job.title, 60)}"), progress(job.step))
                    for job in elsewhere[:3]
                ),
                notice("warning", button(".link", "Some files were not read", go_to, "documents")) if failed else None,
            ),
        )

    st.session_state["drawn"] = False  # Only a later tick or click of the fragment may restart the page.
    follow()
