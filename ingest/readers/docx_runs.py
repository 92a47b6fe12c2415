"""The text of one Word paragraph, with tracked changes accepted."""

from dataclasses import dataclass, field
from itertools import groupby

from .archive import Element, attribute, name_of
from .docx_styles import Properties, Styles, is_on, properties, value_of
from .prose import raised, struck

_SKIPPED = frozenset(("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REFERENCES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
# Signs that change the meaning, at their places in the Symbol and Wingdings fonts.
_SYMBOLS = {
    "Symbol": dict(zip("-abdmpDSW£³±´¸¹»°®", "−αβδμπΔΣΩ≤≥±×÷≠≈°→", strict=True)),
    "Wingdings": dict(zip("¨oqþýxüû", "☐☐☐☒☒☒✓✗", strict=True)),
}
# How the parts of an equation are written on one line.
_EQUATION = {
    "num": ("(", ")/"),
    "den": ("(", ")"),
    "sup": ("^(", ")"),
    "sub": ("_", " "),
    "rad": ("√(", ")"),
    "d": ("(", ")"),
}


@dataclass
class Runs:
    """`notes` holds the kind and id of each note, and how much text stands before its mark."""

    styles: Styles
    parts: list[tuple[str, str]] = field(default_factory=list)
    notes: list[tuple[str, str, int]] = field(default_factory=list)
    drawings: list[Element] = field(default_factory=list)
    bold: bool = True
    hidden: bool = False
    _length: int = 0
    # For each open field, whether its instruction has ended and its result begun.
    _fields: list[bool] = field(default_factory=list)

    @property
    def text(self) -> str:
        pieces: list[str] = []
        for effect, group in groupby(self.parts, key=lambda part: part[0]):
            text = "".join(text for _, text in group)
            if effect == "raised":
                text = raised(text, "".join(pieces[-1:]))
            pieces.append(struck(text) if effect == "struck" else text)
        return "".join(pieces)

    def read(self, parent: Element, style: Properties) -> None:
        for child in parent:
            name = name_of(child)
            if name == "r":
                own = properties(child.find("{*}rPr"))
                self.read(child, style | (self.styles.resolved(own["rStyle"]) if "rStyle" in own else {}) | own)
            elif name == "t":
                self._write(child.text or "", style)
            elif name in _CHARACTERS:
                self._write(_CHARACTERS[name], style)
            elif name == "sym":
                sign = chr(int(attribute(child, "char", "20"), 16) & 0xFF)
                self._write(_SYMBOLS.get(attribute(child, "font"), {}).get(sign, " "), style)
            elif name == "fldChar":
                self._step_field(child, style)
            elif name in _REFERENCES:
                self.notes.append((_REFERENCES[name], attribute(child, "id"), self._length))
            elif name in ("drawing", "pict", "object"):
                self.drawings.append(child)
            elif name == "AlternateContent":
                # The same content twice, for new and for old versions of Word.
                self.read(next(iter(child), ()), style)
            elif name not in _SKIPPED and len(child):
                before, after = _EQUATION.get(name, ("", ""))
                self._write(before, style)
                self.read(child, style)
                self._write(after, style)

    def _write(self, text: str, style: Properties) -> None:
        if not text or not all(self._fields):
            return
        if is_on(style, "vanish"):
            self.hidden |= not text.isspace()
            return
        crossed = is_on(style, "strike") or is_on(style, "dstrike")
        self.parts.append(("raised" if style.get("vertAlign") == "superscript" else "struck" * crossed, text))
        self._length += len(text)
        self.bold &= is_on(style, "b") or text.isspace()

    def _step_field(self, mark: Element, style: Properties) -> None:
        step = attribute(mark, "fldCharType")
        if step == "begin":
            if (box := mark.find(".//{*}checkBox")) is not None:
                state = properties(box)
                self._write("☒ " if is_on(state, "checked" if "checked" in state else "default") else "☐ ", style)
            elif (choices := mark.find(".//{*}ddList")) is not None:
                for entry in choices.findall("{*}listEntry")[int(value_of(choices, "result", "0")) :][:1]:
                    self._write(attribute(entry, "val"), style)
            self._fields.append(False)
        elif self._fields:
            self._fields[-1:] = [True] if step == "separate" else []
