"""Which documents a text names, by their file names and titles."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from .terms import STOP_WORDS, words
from .texts import Version

_LEAST_STRENGTH = 0.34
_LONGEST_NAME = 8
_TELLING = 0.5
_VERSION = ("v", "version", "fy")
_AND = ("and", "or", "vs", "versus")
_ABBREVIATION = re.compile(r"\b(?:[A-Z]{3,5}|[A-Z][n&][A-Z])\b")


class Naming(NamedTuple):
    """Documents that the same words name. `rivals` share the words but not the year or version that was asked for."""

    versions: tuple[Version, ...]
    rivals: tuple[Version, ...]
    words: frozenset[str]
    numbers: frozenset[str]
    strength: float


class _Label(NamedTuple):
    version: Version
    words: tuple[str, ...]
    numbers: frozenset[str]


def readable(version: Version) -> str:
    """The document as a model should hear of it: "GPL 2: GNU General Public License"."""
    name = " ".join(re.split(r"[\s_/-]+", str(PurePosixPath(version.document).with_suffix(""))))
    said = set(words(version.title))
    if all(word in said for word in _name_words(name)):
        return version.title or name
    return f"{name}: {version.title}" if version.title else name


def _number(word: str) -> str:
    return word.removesuffix(".0")


def _name_words(name: str) -> tuple[str, ...]:
    """The words before the first number: "Acme lease" in "Acme_lease_2021_signed"."""
    found: list[str] = []
    for chunk in re.split(r"[\s_-]+", name):
        parts = words(chunk)
        has_digit = any(part[0].isdigit() for part in parts)
        if has_digit and found:
            break
        if not has_digit or not parts[0][0].isdigit():
            found += [part for part in parts if not part[0].isdigit() and part not in STOP_WORDS]
        elif len(parts) > 1:
            found.append("".join(parts))  # 3M
    return tuple(found)


class Names:
    def __init__(self, versions: Sequence[Version]) -> None:
        self.versions = versions
        self._by_word: dict[str, list[_Label]] = defaultdict(list)
        self._by_title: dict[tuple[str, ...], list[Version]] = defaultdict(list)
        self._by_initial: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for version in versions:
            path = PurePosixPath(version.document)
            title = re.sub(r"\s*\(.*?\)", "", version.title)
            numbers = frozenset(_number(w) for w in words(f"{path.with_suffix('')} {title}") if w[0].isdigit())
            for name in {_name_words(path.stem), _name_words(title), _name_words(path.parent.name)}:
                self._by_initial["".join(name)[:1]].add(name)
                for word in name:
                    self._by_word[word].append(_Label(version, name, numbers))
            for full in {tuple(words(title)), tuple(words(path.stem))}:
                self._by_title[full].append(version)

    def named(self, question: str, rarity: Callable[[str], float]) -> list[Naming]:
        """Strongest first. A name's strength is the share of it that the question holds, rare words counting most."""
        asked = words(question)
        # "Best Buy" names BESTBUY, and "GPLv3" names GPL.
        spelled = {
            "".join(asked[i:j]): range(i, j) for i in range(len(asked)) for j in range(i + 1, i + 4)[: len(asked) - i]
        }
        spelled |= {word[:-1]: range(i, i + 1) for i, word in enumerate(asked) if word[-1] in "sv" and len(word) > 3}
        for short in _ABBREVIATION.findall(question):
            letters = words(short)
            if "".join(letters) not in self._by_word and letters[0] in asked:
                place = asked.index(letters[0])
                spelled = dict.fromkeys(self._abbreviated(short), range(place, place + len(letters))) | spelled
        groups: dict[frozenset[str], dict[Version, tuple[float, _Label]]] = defaultdict(dict)
        for label in {label for word in spelled for label in self._by_word.get(word, ())}:
            held = frozenset(word for word in label.words if word in spelled)
            strength = sum(map(rarity, held)) / sum(map(rarity, set(label.words)))
            if strength >= max(_LEAST_STRENGTH, groups[held].get(label.version, (0,))[0]):
                groups[held][label.version] = strength, label
        found = []
        for held, members in groups.items():
            places = {place for word in held for place in spelled[word]}
            if members:
                found += _each_version(list(members.values()), asked, places)
        # "Acme lease" makes the other leases no better than any document.
        kept = [n for n in found if not any(n.words < o.words and o.strength >= n.strength for o in found)]
        return sorted(kept, key=lambda naming: (-naming.strength, -len(naming.words), naming.versions))

    def _abbreviated(self, short: str) -> tuple[str, ...]:
        """The words of the one name that this could stand for: "JnJ" and "P&G" by initials, "AMEX" by syllables."""
        letters = re.sub(r"&|(?<=[A-Z])n(?=[A-Z])", "", short).lower()
        syllables = re.compile("|".join(f"{letters[:i]}.*{letters[i:]}" for i in range(2, len(letters) - 1)) or letters)
        fitting = {
            name
            for name in self._by_initial.get(letters[0], ())
            if "".join(word[0] for word in name) == letters
            or (len(letters) > 2 and len(name) == 1 and syllables.match(name[0]))
        }
        return fitting.pop() if len(fitting) == 1 else ()

    def mentioned(self, text: str, rarity: Callable[[str], float]) -> list[Version]:
        """Documents whose whole title or file name stands in the text."""
        said = tuple(words(text))
        phrases = (said[i : i + size] for i in range(len(said)) for size in range(1, _LONGEST_NAME + 1))
        # A title of everyday words, or one that many documents share, as filings do, points at none of them.
        bearers = (self._by_title[p] for p in phrases if p in self._by_title and sum(map(rarity, p)) >= _TELLING)
        return list(dict.fromkeys(version for some in bearers if len(some) <= 2 for version in some))


def _each_version(members: list[tuple[float, _Label]], asked: list[str], places: set[int]) -> list[Naming]:
    """ "GPL 2 and GPL 3" names two documents, and so does "GPL 2 or 3". Neither is the other's rival."""
    name = {asked[place].removesuffix("v") for place in places}
    said_at = {i for i, word in enumerate(asked) if word.removesuffix("v") in name}
    numbered = [i for i, word in enumerate(asked) if word[0].isdigit() and i not in said_at]
    after = [i for i in numbered if i - 1 in said_at or (i - 2 in said_at and asked[i - 1] in _VERSION)]
    # A year's report also gives the year before, so years are two documents only if the name is said twice.
    after += [i for i in numbered if i - 2 in after and asked[i - 1] in _AND and len(asked[i]) != 4]
    alone = [["" if i in after and i != own else word for i, word in enumerate(asked)] for own in after]
    each = list(dict.fromkeys(_narrowed(members, said, places) for said in alone))
    chosen = [version for naming in each for version in naming.versions]
    if len(each) < 2 or len(set(chosen)) < len(chosen):
        return [_narrowed(members, asked, places)]
    return [naming._replace(rivals=tuple(v for v in naming.rivals if v not in chosen)) for naming in each]


def _narrowed(members: list[tuple[float, _Label]], asked: list[str], places: set[int]) -> Naming:
    """Keep the members whose numbers the question gives. A number just after the name counts double."""
    weights: dict[str, int] = {}
    for place, word in enumerate(asked):
        if word[:1].isdigit() and place not in places:
            number = f"20{word}" if len(word) == 2 and asked[place - 1] == "fy" else _number(word)
            weight = 3 if len(number) == 4 and number.isdigit() else 2 if 0 < place - max(places) <= 2 else 1
            weights[number] = max(weight, weights.get(number, 0))

    def fit(numbers: Iterable[str]) -> int:
        return sum(weights.get(number, 0) for number in numbers)

    best = max((round(strength, 1), fit(label.numbers)) for strength, label in members)
    chosen = [label for strength, label in members if (round(strength, 1), fit(label.numbers)) == best]
    return Naming(
        versions=tuple(sorted(label.version for label in chosen)),
        rivals=tuple(sorted(label.version for _, label in members if fit(label.numbers) < best[1])),
        words=frozenset(asked[place] for place in places),
        numbers=frozenset(number for label in chosen for number in label.numbers if number in weights),
        strength=max(strength for strength, _ in members),
    )
