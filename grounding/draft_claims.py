"""Finds the claims in a draft, makes each stand alone, and notes the source that it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..core.reading import Block
from ..core.sentences import statement_spans
from ..index.terms import terms, words
from .checker.rows import spell_row

_COURTESY = re.compile(
    r"""(?:to|from|cc|bcc|date|sent|re|subject|attn)\s*:
    | (?:dear|hi|hello|good\ (?:morning|afternoon|evening))\b[^,.]{0,40}[,.!:]?$
    | (?:(?:many\ )?thanks(?!\ to\b)|thank\ you
        |(?:best|kind|warm)\ (?:regards|wishes)|regards|best,|yours|sincerely|cheers)\b[^\d]{0,60}$
    | (?:please\ )?(?:let\ (?:me|us)\ know|feel\ free|do\ not\ hesitate|don't\ hesitate
        |see\ below|find\ attached)\b[^\d]*$
    | (?:i\ )?hope\ (?:this|that|you)\b[^\d]*$
    | (?:sure|certainly|of\ course|great\ question)\W*$
    | (?:(?:sure|certainly)\W+)?here(?:\ is|\ are|'s)\ (?:a|my|the|your)\ (?:\w+\ )?
        (?:summary|overview|answer|notes?)\b[^\d]*$""",
    re.IGNORECASE | re.VERBOSE,
)
_MARKER = re.compile(r"\s*\[\^?(\d{1,3})\]")
_REFERENCE = re.compile(r"\[\^?(\d{1,3})\]:?\s+(.+)")
_LIST_LABEL = re.compile(r"(?:[-•*]|\(?\w{1,3}[.)])\s+")
_FILE = re.compile(r"[\w./-]+\.(?:pdf|docx|xlsx|pptx|txt|md|csv|tsv|html?|eml|epub)\b", re.IGNORECASE)
_ATTRIBUTIONS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\s*[(\[](?:(?:see|source:?|per|from)\s+)?(?P<source>[^()\[\]]{3,120})[)\]](?=\W*$)",
        r"^(?:according to|under|per|as (?:stated|set out|shown|reported) in|in)\s+(?P<source>[^,]{3,80}),\s*",
        r"^(?P<source>[^,]{3,60}?)\s+(?:says|states|provides|reports|shows|confirms|notes|specifies)"
        r"(?:\s+that)?\s+(?=\w+ \w+ \w)",
        r",?\s+(?:according to|as (?:stated|set out|shown|reported) in)\s+(?P<source>[^,]{3,80}?)(?=\W*$)",
    )
)
_PRONOUN = re.compile(
    r"(?:(?:However|Also|Then|In \d{4}|In addition), )?"
    r"\b(?P<word>[Ii]ts?|[Hh]e|[Ss]he|[Tt]hey|[Hh]is|[Hh]er|[Tt]heir)\b"
)
_EMPTY_IT = re.compile(r"It (?:is|was|seems|appears|follows)\b(?: \w+){0,2} (?:that|to|whether)\b")
_SUBJECT = re.compile(
    r"(?:(?:In|On|At|By|Under|After|Before|However|Also)\b[^,]{0,50}, )?"
    r"(?P<subject>(?:(?:The|the|An?|an?|Each|Every|All|Our) )?\S+(?: \S+){0,5}?),? "
    r"(?:is|are|was|were|has|have|had|must|may|shall|will|can|cannot|should|does|did|do|who|which|[a-z]{2,}ed"
    r"|[a-z]{2,}[^s\W]s(?! (?:is|are|were|have|must|may|shall|will|can|of)\b)"
    r"|paid|rose|fell|grew|made|took|gave|sold|left|began|won|led|held|get|pay)\b"
)


@dataclass(frozen=True)
class Attribution:
    """Words that may name a source, and the claim as it reads if they do."""

    source: str
    rest: str

    @property
    def file(self) -> str | None:
        return found[0] if (found := _FILE.search(self.source)) else None


@dataclass(frozen=True)
class Stated:
    """`text` stands alone; `start` and `end` are its sentence in the draft."""

    text: str
    start: int
    end: int
    attributions: tuple[Attribution, ...]


def find_claims(blocks: Sequence[Block]) -> tuple[list[Stated], int]:
    """The claims, and how many sentences were passed over as headings, questions, courtesies or references."""
    draft = "\n".join(block.text for block in blocks)
    references = {found[1]: found[2] for block in blocks if (found := _REFERENCE.fullmatch(block.text))}
    governing = {link.start for block in blocks for link in block.context if link.role in ("lead_in", "header")}
    claims: list[Stated] = []
    passed_over, subject = 0, ""
    for block in blocks:
        for start, end in _sentences(block):
            sentence = draft[start:end]
            opens = start in governing and (block.kind == "row" or sentence.endswith(":"))
            if opens or block.kind == "heading" or _REFERENCE.fullmatch(block.text) or not _asserts(sentence, block):
                passed_over += 1
                continue
            text = _in_context(_MARKER.sub("", sentence), block, draft, first=start == block.start)
            cited = [Attribution(references[n], text) for n in _MARKER.findall(sentence) if n in references]
            text = _resolved(text, subject)
            attributions = (*(Attribution(a.source, text) for a in cited), *_attributions(text))
            claims.append(Stated(text, start, end, attributions))
            plain = next((a.rest for a in attributions if not text.startswith(a.rest[:12])), text)
            subject = _subject(plain)
    return claims, passed_over


def _sentences(block: Block) -> Iterator[tuple[int, int]]:
    """A marker or a bracketed source after the full stop belongs to the sentence before it."""
    trailing = re.compile(r"(?:\s*\[\^?\d{1,3}\])+|\s*\([^()]{3,120}\)\.?(?=$| [A-Z])")
    done = 0
    for start, end in statement_spans(block):
        start = max(start, done + block.text[done : done + 1].isspace())
        done = max(done, found.end() if (found := trailing.match(block.text, end)) else end)
        if start < done:
            yield block.start + start, block.start + done


def _asserts(sentence: str, block: Block) -> bool:
    if sentence.rstrip("\"'”’) ").endswith(("?", "？")) or _COURTESY.match(sentence) or not terms(sentence):
        return False
    if block.kind in ("item", "row") or any(map(str.isdigit, sentence)):
        return True
    # A name under the sign-off, or a title that is not marked as a heading.
    is_closed = _MARKER.sub("", sentence).rstrip("\"'”’) ").endswith((".", "!", "。"))
    return len(words(sentence)) > 1 if is_closed else len(words(sentence)) > 3 and not sentence.istitle()


def _in_context(sentence: str, block: Block, draft: str, *, first: bool) -> str:
    def linked(role: str) -> list[str]:
        return [draft[link.start : link.end] for link in block.context if link.role == role]

    if block.kind == "row":
        return spell_row(sentence, linked("header"))
    if block.kind != "item" or not first:
        return sentence
    item = sentence[label.end() :] if (label := _LIST_LABEL.match(sentence)) else sentence
    lead_ins = [text for text in linked("lead_in") if text.endswith(":") and not _COURTESY.match(text)]
    # An item that is a whole sentence needs no "Key points:" before it, but it does need "It is false that:".
    if item[:1].isupper() and _SUBJECT.match(item):
        lead_ins = [text for text in lead_ins if re.search(r"\b(?:not|never|false|if|unless|alleg\w+|that):?\b", text)]
    return " ".join([*(text.rstrip(":") for text in lead_ins), item])


def _subject(sentence: str) -> str:
    return found["subject"] if (found := _SUBJECT.match(sentence)) else ""


def after(antecedent: str, sentence: str) -> str | None:
    """The sentence with its opening pronoun resolved, or None if it cannot be made to stand alone."""
    resolved = _resolved(sentence, _subject(antecedent))
    return None if _PRONOUN.match(resolved) else resolved


def _resolved(text: str, subject: str) -> str:
    """An opening pronoun gives way to the subject of the sentence before. The report shows the result."""
    found = _PRONOUN.match(text)
    if not found or not subject or _EMPTY_IT.match(text):
        return text
    name = subject + "’s" * (found["word"].lower() in ("its", "his", "her", "their"))
    name = name[0].upper() + name[1:] if found.start("word") == 0 else re.sub(r"^The ", "the ", name)
    return text[: found.start("word")] + name + text[found.end() :]


def _attributions(text: str) -> Iterator[Attribution]:
    for pattern in _ATTRIBUTIONS:
        if found := pattern.search(text):
            rest = text[: found.start()] + text[found.end() :]
            yield Attribution(found["source"], rest[:1].upper() + rest[1:])
