"""Markdown."""

from markdown_it import MarkdownIt

from ...core.reading import Reading
from ..builder import Builder
from .decoding import decode


def read_markdown(data: bytes) -> Reading:
    builder = Builder()
    tokens = MarkdownIt().parse(decode(data))
    for before, token in zip([None, *tokens], tokens, strict=False):
        text = "".join(child.content or " " * ("break" in child.type) for child in token.children or [token])
        if before and before.type == "heading_open":
            builder.add("heading", text, level=int(before.tag[1]))
        else:
            builder.add("paragraph", text)
    return builder.reading()
