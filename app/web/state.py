"""What one browser tab remembers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import streamlit as st

from ...audit.views import View


class Opened(NamedTuple):
    """A saved answer and, if `span` is set, the source of it with this version, start and end."""

    answer_id: str
    span: tuple[int, int, int] | None = None


@dataclass
class Tab:
    """It belongs to one library, and starts afresh with another."""

    library: Path
    go_to: str = ""
    opened: Opened | None = None
    # Counts clicks on sources, so that the page can bring the source into sight after each.
    openings: int = 0
    newest_seen: str = ""
    earlier_shown: int = 0
    draft: str = ""
    loaded_list: str = ""
    reviewing: tuple[str, int] | None = None
    reviews_made: int = 0
    selected: set[str] = field(default_factory=set)
    creating: bool = False
    removing: str = ""
    # Upload boxes are emptied by changing it.
    upload_key: str = field(default_factory=lambda: uuid4().hex)
    message: str = ""
    # By the hash of the file that each opens. They are kept nowhere else.
    passwords: dict[str, str] = field(default_factory=dict)
    view: tuple[object, View] | None = None


def tab() -> Tab:
    current: Tab = st.session_state["tab"]
    return current


def enter(library: Path) -> None:
    st.session_state["tab"] = Tab(library)


def go_to(page: str) -> None:
    tab().go_to = page


def open_answer(answer_id: str) -> None:
    tab().opened = Opened(answer_id)


def open_source(answer_id: str, version: int, start: int, end: int) -> None:
    tab().opened = Opened(answer_id, (version, start, end))
    tab().openings += 1


def review_claim(answer_id: str, number: int) -> None:
    tab().reviewing, tab().message = (answer_id, number), ""
    close()


def close() -> None:
    tab().opened = tab().view = None
