"""Markdown, rendered to HTML and read as that."""

import re
from html import escape

from lxml.html.defs import tags
from markdown_it import MarkdownIt

from ...core.errors import ReadError
from ...core.reading import Reading
from ..builder import Builder
from .decoding import decode
from .html import add_html

_DEEPEST = 100
_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FOOTNOTE = re.compile(r"^\[\^([^\]\s]+)\]:", re.M)
_TAG = re.compile(r"</?([A-Za-z][\w-]*+)[^<>]*+>")
_HTML_TAGS = tags | {"details", "summary", "main", "picture", "template", "svg", "path", "mark"}


def read_markdown(data: bytes) -> Reading:
    builder = Builder()
    text = re.sub(r"\r\n?", "\n", decode(data))
    if front := _FRONT_MATTER.match(text):
        for line in front[1].splitlines():
            builder.add("paragraph", line)
        builder.close_sections()
        text = text[front.end() :]
    labels = set(_FOOTNOTE.findall(text))
    text = re.sub(r"(?<=\S)\[\^([^\]\s]{1,50})\]", lambda mark: " " * (mark[1] in labels) + mark[0], text)
    text = _FOOTNOTE.sub(r"\n\\[^\1\\]", text)
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    tokens = parser.parse(text)
    # The parser drops whatever lies deeper, without a word.
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        raise ReadError("its content is nested too deeply")
    markup = parser.renderer.render(tokens, parser.options, {})
    # A blank to fill in, such as <Tenant name>, is text.
    add_html(builder, _TAG.sub(lambda tag: tag[0] if tag[1].lower() in _HTML_TAGS else escape(tag[0]), markup))
    return builder.reading()
