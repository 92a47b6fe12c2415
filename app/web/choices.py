"""Widgets that several pages share. A callback reads them afresh, as a change can arrive together with its click."""

from collections.abc import Sequence

import streamlit as st

from ...core.records import Mode
from .parts import count
from .state import tab

MODES: dict[Mode, str] = {
    "quote": "answers in the sources' own sentences, and is the quickest.",
    "write": "has a language model put the answer in words.",
    "thorough": "searches further, and lets several drafts vote.",
}


def choose_mode(page: str, default: Mode) -> None:
    st.segmented_control(
        "Mode",
        list(MODES),
        default=default,
        required=True,
        format_func=str.capitalize,
        key=f"{page}_mode",
        label_visibility="collapsed",
        persist_state="session",
        size="large",
    )


def chosen_mode(page: str) -> Mode:
    mode: Mode = st.session_state[f"{page}_mode"]
    return mode


def choose_documents(page: str, names: list[str]) -> None:
    """A chosen document that has since gone stays chosen: dropping it could widen the choice to all."""
    chosen = chosen_documents(page)
    st.multiselect(
        "Documents",
        sorted({*names, *chosen}) if chosen else names,
        key=f"{page}_within:{tab().library}",
        placeholder=f"All {count(len(names), 'document')}" if len(names) > 1 else "All documents",
        filter_mode="contains",
        label_visibility="collapsed",
        persist_state="session",
    )


def chosen_documents(page: str) -> list[str]:
    return list(st.session_state.get(f"{page}_within:{tab().library}", []))


def choose_saved(label: str, titles: dict[str, str], first: str | None, occasion: str = "") -> str:
    """The key of one of `titles`, newest first. A new title or `occasion` brings back `first`, or else the newest."""
    keys = list(titles)
    # Streamlit tells options apart by their words.
    labels = {key: f"{place}. {titles[key]}" for place, key in enumerate(keys, 1)}
    place = keys.index(first) if first in titles else 0
    key = f"{label}:{keys[0]}:{first}:{occasion}"
    return st.selectbox(label, keys, place, lambda key: labels[key], key, label_visibility="collapsed")


def one_page[T](items: Sequence[T], size: int, key: str) -> Sequence[T]:
    """The items on the chosen page. Draws the page numbers where it is called."""
    pages = -(-len(items) // size)
    if pages <= 1:
        return items
    if st.session_state.get(key, 1) > pages:
        st.session_state[key] = pages
    first = (st.pagination(pages, key=key) - 1) * size
    return items[first : first + size]
