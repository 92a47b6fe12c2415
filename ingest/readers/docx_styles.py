"""Word's styles, and the clause numbers that it works out when it shows a document."""

import re
from functools import cache
from typing import NamedTuple

from .archive import Element, attribute, name_of
from .numerals import numeral

Properties = dict[str, str]
_LEVELS = 9


def value_of(parent: Element | None, name: str, default: str = "") -> str:
    return default if parent is None else attribute(parent.find(f"{{*}}{name}"), "val", default)


def properties(holder: Element | None) -> Properties:
    """The settings in a pPr or rPr element. A switch without a value is "1"."""
    found: Properties = {}
    for child in () if holder is None else holder:
        name = name_of(child)
        if name == "numPr":
            found |= properties(child)
        else:
            found[name] = attribute(child, "val", "1")
    return found


def is_on(settings: Properties, name: str) -> bool:
    return settings.get(name, "0") not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {attribute(s, "styleId"): s for s in (() if root is None else root.iterfind("{*}style"))}
        self.resolved = cache(self._resolve)

    def _resolve(self, style_id: str) -> Properties:
        """A style's settings with those that it inherits, and its "name" in lower case."""
        chain: dict[str, Element] = {}
        name = value_of(self._styles.get(style_id), "name", style_id).lower()
        while style_id in self._styles and style_id not in chain:
            chain[style_id] = self._styles[style_id]
            style_id = value_of(chain[style_id], "basedOn")
        settings: Properties = {}
        for style in reversed(chain.values()):
            settings |= properties(style.find("{*}pPr")) | properties(style.find("{*}rPr"))
        return settings | {"name": name}


class Number(NamedTuple):
    """`label` is empty for a bullet. `depth` counts from 1."""

    label: str
    depth: int


class Numbering:
    """Counts numbered paragraphs. Ask for each one once, in the document's order."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        children = [] if root is None else list(root)
        self._abstract = {attribute(e, "abstractNumId"): e for e in children if name_of(e) == "abstractNum"}
        self._lists = {attribute(e, "numId"): e for e in children if name_of(e) == "num"}
        self._styles = styles
        self._definition = cache(self._define)
        # Lists with one abstract definition share their counts.
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def next(self, settings: Properties) -> Number | None:
        list_id = settings.get("numId", "0")
        if list_id not in self._lists:
            return None
        abstract, levels, restarts = self._definition(list_id)
        linked = (index for index, level in levels.items() if level.get("pStyle") == settings.get("pStyle", ""))
        index = int(settings["ilvl"]) if "ilvl" in settings else next(linked, 0)
        if index not in levels:
            return None
        counts = self._counts.setdefault(abstract, {})
        if index in restarts and (list_id, index) not in self._started:
            self._started.add((list_id, index))
            counts[index] = restarts[index] - 1
        starts = {at: restarts.get(at, int(level.get("start", 0))) for at, level in levels.items()}
        counts[index] = counts.get(index, starts[index] - 1) + 1
        for other in range(_LEVELS):
            if other < index:
                counts.setdefault(other, starts.get(other, 1))
            elif other > index and index < int(levels.get(other, {}).get("lvlRestart", other)):
                counts.pop(other, None)

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            style = levels.get(at, {}).get("numFmt", "decimal")
            legal = is_on(levels[index], "isLgl") and style != "decimalZero"
            return numeral(counts.get(at, 1), "decimal" if legal else style)

        bullet = levels[index].get("numFmt") == "bullet"
        return Number("" if bullet else re.sub(r"%(\d)", shown, levels[index].get("lvlText", "")), index + 1)

    def _define(self, list_id: str) -> tuple[str, dict[int, Properties], dict[int, int]]:
        abstract = value_of(self._lists[list_id], "abstractNumId")
        if style := value_of(self._abstract.get(abstract), "numStyleLink"):
            shared = self._lists.get(self._styles.resolved(style).get("numId", ""))
            abstract = value_of(shared, "abstractNumId", abstract)
        sources = [source for source in (self._abstract.get(abstract), self._lists[list_id]) if source is not None]
        levels = {int(attribute(e, "ilvl", "0")): properties(e) for source in sources for e in source.iter("{*}lvl")}
        restarts = {
            int(attribute(override, "ilvl", "0")): int(start)
            for override in self._lists[list_id].iterfind("{*}lvlOverride")
            if (start := value_of(override, "startOverride"))
        }
        return abstract, levels, restarts
