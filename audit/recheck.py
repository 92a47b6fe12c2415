"""Finds saved answers whose cited text has since changed or gone. No model takes part."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property
from heapq import nlargest
from pathlib import Path
from sqlite3 import Row
from typing import Literal

from ..core.errors import NotFoundError, ReadError
from ..core.records import LONGEST_QUOTE, Answer, Citation
from ..index.store import Store
from ..index.texts import Version
from ..ingest import folders
from .answers import cited
from .outline import Outline, points_back
from .views import cited_version

# Below this share of words in common, a sentence is another sentence and not an edit of the old one.
_ALIKE = 0.5
_IN_PLACE = 0.15
_BLOCKS_TRIED = 20
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_ROLES = {"lead_in": "lead-in", "header": "table header", "antecedent": "preceding sentence"}


@dataclass(frozen=True, kw_only=True)
class Change:
    """`old` is what was cited, and `new` the nearest text in the document today, if any is near."""

    status: Literal["changed", "gone", "purged", "unreadable"]
    reason: str
    old: Citation
    new: Citation | None = None

    @property
    def new_context(self) -> list[str]:
        """What governs the new text, and did not govern the old."""
        before = {span.quote for span in self.old.context}
        return [span.quote for span in self.new.context if span.quote not in before] if self.new else []


@dataclass(frozen=True, kw_only=True)
class Recheck:
    """An answer holds when all that it cites still stands in the library, in the same context."""

    id: str
    status: Literal["holds", "changed"]
    question: str
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()


def recheck(store: Store, answers: Sequence[Answer]) -> list[Recheck]:
    by_version: dict[int, set[Citation]] = {}
    for answer in answers:
        for citation in cited(answer):
            by_version.setdefault(citation.version, set()).add(citation)
    changes: dict[Citation, Change] = {}
    notes: dict[int, str] = {}
    with store.database.transaction(write=False):
        for key, citations in by_version.items():  # One version at a time, so that only two texts are in memory.
            found, notes[key] = _changes(store, citations)
            changes |= {change.old: change for change in found}
    results = []
    for answer in answers:
        own = tuple(changes[citation] for citation in dict.fromkeys(cited(answer)) if citation in changes)
        said = tuple(dict.fromkeys(filter(None, (notes[citation.version] for citation in cited(answer)))))
        status: Literal["holds", "changed"] = "changed" if own else "holds"
        results.append(Recheck(id=answer.id, status=status, question=answer.question, changes=own, notes=said))
    return results


def _changes(store: Store, citations: set[Citation]) -> tuple[list[Change], str]:
    """What became of these citations of one version, and a note on its document."""
    try:
        old = cited_version(store, next(iter(citations)))
    except NotFoundError:
        return [Change(status="purged", reason="the document was purged", old=c) for c in citations], ""
    entry = _successor(store, old.document)
    if entry is None:
        return [Change(status="gone", reason="the document is no longer in the library", old=c) for c in citations], ""
    note = f"{old.document} is now {entry['name']}." if entry["name"] != old.document else ""
    if _is_edited_on_disk(entry):
        note = f"{note} The file of {entry['name']} has changed or gone since it was ingested. Ingest it, then recheck."
        note = note.lstrip()
    if entry["error"]:
        reason = f"a newer file could not be read: {entry['error']}"
        return [Change(status="unreadable", reason=reason, old=c) for c in citations], note
    if entry["sha256"] == old.sha256:
        return [], note
    edit = _Edit(store, old, store.documents.version(entry["version"]))
    return list(filter(None, map(edit.change, citations))), note


def _is_edited_on_disk(entry: Row) -> bool:
    """Otherwise an edit that was never ingested would pass for no edit. An upload has no mount, and no file."""
    if not entry["mount"] or entry["error"]:
        return False
    path = Path(entry["source"])
    try:
        return not path.is_file() or hashlib.sha256(folders.load(path)).hexdigest() != entry["sha256"]
    except ReadError, OSError:
        return True


def _successor(store: Store, name: str) -> Row | None:
    """The document itself or, once its file has gone, the one that took over its last content: a rename."""
    entry, seen = store.documents.named(name), {name}
    while entry["state"] != "present":
        heirs = store.database.rows(
            """SELECT d.name FROM (SELECT id, sha256 FROM versions WHERE document = ? ORDER BY id DESC LIMIT 1) last
               JOIN versions v ON v.sha256 = last.sha256 JOIN documents d ON d.id = v.document
               WHERE v.id > last.id OR d.version = v.id ORDER BY d.version IS v.id DESC, v.id""",
            entry["id"],
        )
        if (heir := next((row[0] for row in heirs if row[0] not in seen), None)) is None:
            return None
        seen.add(heir)
        entry = store.documents.named(heir)
    return entry if entry["version"] or entry["error"] else None


class _Edit:
    """Two versions of one document."""

    def __init__(self, store: Store, old: Version, new: Version) -> None:
        self._texts, self._version = store.texts, new
        self._old, self._new = (Outline(store.texts.blocks(version.reading)) for version in (old, new))
        self._words_of: Callable[[int], set[str]] = cache(lambda place: _words(self._new.blocks[place].text))

    def change(self, old: Citation) -> Change | None:
        length, antecedent = len(old.quote), points_back(old)
        setting = self._old.setting(old.start, old.end, antecedent=antecedent)

        def same_in(outline: Outline) -> list[int]:
            found = outline.occurrences(old.quote)
            return [at for at in found if outline.setting(at, at + length, antecedent=antecedent) == setting]

        same = same_in(self._new)
        # Where the words stood several times and one has gone, it matters which one.
        if same and (
            len(same) >= len(same_in(self._old)) or any(self._new.place(at) in self._near(old) for at in same)
        ):
            return None
        if (span := self._nearest(old, same)) is None:
            return Change(status="gone", reason="nothing like the quote is left in the document", old=old)
        new = self._texts.cite(self._version, *span, self._new.context(*span, antecedent=antecedent))
        before, after = ({(c.role, c.quote) for c in citation.context} for citation in (old, new))
        roles = sorted({_ROLES.get(role, role) for role, _ in before ^ after})
        what = " and ".join(["the quoted text"] * (new.quote != old.quote or not roles) + [f"its {r}" for r in roles])
        return Change(status="changed", reason=f"{what} changed", old=old, new=new)

    @cached_property
    def _alignment(self) -> Sequence[tuple[str, int, int, int, int]]:
        old, new = ([block.text for block in outline.blocks] for outline in (self._old, self._new))
        return SequenceMatcher(None, old, new).get_opcodes()

    def _near(self, old: Citation) -> range:
        """The new blocks that stand where the cited one stood."""
        place = self._old.place(old.start)
        tag, first, _, start, end = next(step for step in self._alignment if step[1] <= place < step[2])
        return range(start + place - first, start + place - first + 1) if tag == "equal" else range(start, end)

    def _nearest(self, old: Citation, twins: list[int]) -> tuple[int, int] | None:
        """The most similar statement, those in the same place first. One that was there before is no edit of it."""
        new, near, words = self._new, self._near(old), _words(old.quote.partition("\n")[0])

        def is_edit(start: int, end: int) -> bool:
            said = new.text[start:end]
            return start not in twins and (said in old.quote or new.text.count(said) > self._old.text.count(said))

        def fit(place: int, found: set[str]) -> float:
            return _alike(words, found) + _IN_PLACE * (place in near)

        places = nlargest(_BLOCKS_TRIED, range(len(new.blocks)), key=lambda place: fit(place, self._words_of(place)))
        fits = {
            (start, end): fit(place, _words(new.text[start:end]))
            for place in dict.fromkeys([*near[:_BLOCKS_TRIED], *places])
            for start, end in new.statements(place)
        }
        span = next((s for s in sorted(fits, key=lambda s: -fits[s]) if fits[s] >= _ALIKE and is_edit(*s)), None)
        if span is None and len(near) == 1 and new.blocks[near[0]].kind == "row":
            span = new.statements(near[0])[0]  # All of a row's figures may have changed.
        if span is None:
            return None
        end = new.list_end(*span) if "\n" in old.quote else span[1]
        return span[0], min(end, span[0] + LONGEST_QUOTE)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _alike(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
