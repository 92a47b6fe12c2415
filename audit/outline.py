"""One version's text with its structure: what any span of it says, and what governs that span."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.reading import Block, Link
from ..core.records import Citation
from ..core.sentences import statement_spans


class Setting(NamedTuple):
    """All that gives a span its meaning, apart from its own words."""

    context: tuple[tuple[str, str], ...]
    opens_a_statement: bool
    closes_a_statement: bool
    # The next item of a list that the span quotes from its lead-in on.
    list_goes_on: bool


def points_back(citation: Citation) -> bool:
    """Whether it was cited with the sentence before it, as one that opens with "This" is."""
    return any(span.role == "antecedent" and 0 <= citation.start - span.end <= 1 for span in citation.context)


class Outline:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.text = "\n".join(block.text for block in blocks)
        self._starts = [block.start for block in blocks]
        self._statements: dict[int, list[tuple[int, int]]] = {}

    def place(self, offset: int) -> int:
        """The index of the block that holds an offset."""
        return max(bisect_right(self._starts, offset) - 1, 0)

    def statements(self, place: int) -> list[tuple[int, int]]:
        if place not in self._statements:
            block = self.blocks[place]
            self._statements[place] = [(block.start + a, block.start + b) for a, b in statement_spans(block)]
        return self._statements[place]

    def context(self, start: int, end: int, *, antecedent: bool = False) -> list[Link]:
        """The spans that govern this one, as a citation lists them. An antecedent is the sentence before."""
        place = self.place(start)
        links = [link for link in self.blocks[place].context if not start <= link.start < end]
        if antecedent:
            links += [Link("antecedent", *span) for span in self.statements(place) if span[1] <= start][-1:]
        return links

    def setting(self, start: int, end: int, *, antecedent: bool) -> Setting:
        context = self.context(start, end, antecedent=antecedent)
        first, last = self.place(start), self.place(end - 1)
        return Setting(
            tuple((role, self.text[a:b]) for role, a, b in context),
            any(a == start for a, _ in self.statements(first)),
            any(b == end for _, b in self.statements(last)),
            first != last and self.list_end(start, end) > end,
        )

    def list_end(self, start: int, end: int) -> int:
        """Where the list ends whose lead-in is in this span: `end`, if no item follows."""
        last = end
        for place in range(self.place(end - 1) + 1, len(self.blocks)):
            if not any(link.role == "lead_in" and start <= link.start < end for link in self.blocks[place].context):
                break
            last = self.blocks[place].end
        return last

    def occurrences(self, quote: str) -> Iterator[int]:
        found = self.text.find(quote)
        while found >= 0:
            yield found
            found = self.text.find(quote, found + 1)
