"""How text reaches the page: as a tree whose strings become text nodes. Nothing is parsed as HTML or Markdown."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import streamlit as st

type Child = Element | str | Iterable[Child] | None
Handlers = dict[str, Callable[..., None]]


class Action:
    """What a click calls. Its arguments travel with it, so a click on an outdated view still means what it showed."""

    def __init__(self, function: Callable[..., None], *arguments: str | int | None) -> None:
        self.function, self.arguments = function, arguments


class Element(NamedTuple):
    selector: str
    children: tuple[Element | str, ...]
    attributes: dict[str, object]


def el(selector: str, *children: Child, **attributes: object) -> Element:
    """`selector` is "tag.class.class", and the tag is div if left out. Empty children and attributes are dropped."""
    return Element(selector, tuple(_flat(children)), attributes)


def button(classes: str, label: Child, function: Callable[..., None], *arguments: str | int | None) -> Element:
    return el(f"button{classes}", label, data_action=Action(function, *arguments))


def asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def show(key: str, *children: Child) -> None:
    handlers: Handlers = {}
    tree = [_plain(node, handlers) for node in _flat(children)]
    if not tree:
        return

    def clicked() -> None:
        name, *arguments = st.session_state[key].get("click") or [None]
        if name in handlers:
            handlers[name](*arguments)

    _view()(key=key, data={"tree": tree}, on_click_change=clicked)


@cache
def _view() -> Callable[..., object]:
    return st.components.v2.component("quoth_view", js=asset("view.js"), isolate_styles=False)


def _flat(children: Iterable[Child]) -> Iterator[Element | str]:
    for child in children:
        if isinstance(child, Element | str):
            yield from [child] if child else []
        elif child is not None:
            yield from _flat(child)


def _plain(node: Element | str, handlers: Handlers) -> Any:
    if isinstance(node, str):
        return node
    tag, *classes = node.selector.split(".")
    attributes = {"class": " ".join(classes)} if classes else {}
    for name, value in node.attributes.items():
        if isinstance(value, Action):
            handlers[value.function.__name__] = value.function
            value = json.dumps([value.function.__name__, *value.arguments])
        if value is not None and value is not False:
            attributes[name.replace("_", "-")] = "true" if value is True else str(value)
    return [tag or "div", attributes, [_plain(child, handlers) for child in node.children]]
