"""Takes out of a web page what is no part of its text: scripts, hidden elements, navigation and footnote links."""

import re

from lxml.html import HtmlElement

_NEVER_SHOWN = re.compile(
    "head|script|style|template|noscript|nav|iframe|object|embed|canvas|audio|video|datalist|dialog|del|rt|rp|"
    "annotation|annotation-xml|desc|metadata|defs|title"
)
_NAVIGATION_ROLES = re.compile("navigation|search|menu|menubar|toolbar|doc-toc|doc-backlink|doc-noteref|doc-pagebreak")
_NAVIGATION_NAME = re.compile(
    r"(?<![a-z])(?:nav|menu|breadcrumb|sidebar|footer|header|toc(?![a-z])|skip|jump|share|social|pagination"
    r"|editsection|catlinks|backlink|headerlink)|nav(?![a-z])|menu(?![a-z])",
    re.I,
)
_INVISIBLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:left|text-indent)\s*:\s*-\d{4})", re.I
)
# Wrappers set these too, for their children to undo.
_INVISIBLE_LEAF = re.compile(r"(?<![\w-])(?:font-size|opacity)\s*:\s*0(?:px|pt|em|%)?\s*(?:[;!]|$)", re.I)
_MARGIN_NUMBER = re.compile(r"\b(?:noteref|pagebreak|(?:l|line|page)[-_]?num(?:ber)?)\b")
_FOOTNOTE_LINK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[*†‡^↩\ufe0e]+|note \d+)[\])]?")


def prune(root: HtmlElement) -> int:
    """Returns how many words were hidden by styling."""
    selectors = _hiding_selectors(root)
    main = root.xpath("//main | //*[@role='main']")
    around_main = {other for part in main[:1] for inner in (part, *part.iterancestors()) for other in _siblings(inner)}
    hidden_words = 0
    pending = list(root)
    while pending:
        element = pending.pop()
        if _NEVER_SHOWN.fullmatch(element.tag) or _is_mark(element) or _is_navigation(element, element in around_main):
            _empty(element)
        elif element.tag != "body" and _is_hidden(element, selectors):
            hidden_words += len(element.text_content().split())
            _empty(element)
            element.tag = "span"
        else:
            pending.extend(element)
    return hidden_words


def _empty(element: HtmlElement) -> None:
    """Cheaper than removing it, which would copy the text around it each time."""
    element.clear(keep_tail=True)


def _siblings(element: HtmlElement) -> list[HtmlElement]:
    return [*element.itersiblings(), *element.itersiblings(preceding=True)]


def _hiding_selectors(root: HtmlElement) -> set[str]:
    """The plain selectors (".class", "#id", "tag.class") that the page's own style sheets hide on every screen."""
    hidden: set[str] = set()
    shown: set[str] = set()
    for style in root.iter("style"):
        if style.get("media") == "print":
            continue
        depth, selectors, previous = 0, "", ""
        for piece in re.split(r"([{}])", re.sub(r"/\*.*?(?:\*/|\Z)|<!--|-->", "", style.text or "", flags=re.S)):
            if piece == "{":
                depth, selectors = depth + 1, previous.rpartition(";")[2]
            elif piece == "}":
                depth = max(depth - 1, 0)
                if not _INVISIBLE.search(previous):
                    shown.update(re.findall(r"[.#][\w-]+", selectors) if "display" in previous else ())
                elif not depth:
                    hidden.update(selector.strip() for selector in selectors.split(","))
            previous = piece
    return hidden - shown


def _is_hidden(element: HtmlElement, selectors: set[str]) -> bool:
    style = element.get("style", "")
    if element.get("hidden") not in (None, "until-found") or _INVISIBLE.search(style):
        return True
    if not len(element) and _INVISIBLE_LEAF.search(style):
        return True
    if not selectors or "display" in style:
        return False
    names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
    return any(name in selectors or element.tag + name in selectors for name in names)


def _is_mark(element: HtmlElement) -> bool:
    """A link to a footnote, or the number of a line or a page."""
    if _MARGIN_NUMBER.search(f"{element.get('epub:type')} {element.get('class')}"):
        return len(element.text_content()) < 12
    if element.tag not in ("a", "sup"):
        return False
    text = element.text_content().strip()
    links = [link for link in element.iter("a") if "#" in link.get("href", "")]
    if element.tag == "sup":
        return bool(links and len(text) < 12) or (text[:1] + text[-1:] == "[]" and element.find(".//a") is not None)
    marked = element.find(".//sup") is not None or text[:1] in "[*†‡^↩" or "note" in element.get("class", "")
    return bool(links) and (text in ("¶", "#") or (marked and bool(_FOOTNOTE_LINK.fullmatch(text))))


def _is_navigation(element: HtmlElement, outside_main: bool) -> bool:
    if _NAVIGATION_ROLES.fullmatch(element.get("role", "")):
        return True
    if element.tag == "button" or element.get("role") == "button":
        # The questions of a folding list are buttons too.
        return (
            not element.xpath("parent::h2|parent::h3|parent::h4|parent::dt|.//h2|.//h3|.//h4")
            and len(element.text_content().split()) < 4
        )
    named = _NAVIGATION_NAME.search(f"{element.get('class', '')} {element.get('id', '')}")
    if not (named or outside_main or element.tag in ("header", "footer", "aside", "menu")):
        return False
    if element.tag in ("body", "h1", "h2", "h3", "h4", "h5", "h6", "tr", "td", "th"):
        return False
    linked = sum(_letters(link) for link in element.iter("a") if link.get("href"))
    if linked <= 0.6 * _letters(element):
        return False
    prose = any(len(p.text_content().split()) > 25 for p in element.iter("p"))
    return not prose and not element.xpath(".//main | .//h1 | .//article")


def _letters(element: HtmlElement) -> int:
    return sum(map(str.isalnum, element.text_content()))
