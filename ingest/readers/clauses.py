"""Clause numbers and bullets that were typed as text: "3.1", "(a)", "-"."""

import re

MARKER = re.compile(
    r"(?:(?P<bullet>[-*+•·▪◦‣●○■–])|(?P<number>\d{1,3}(?:\.\d{1,3})+(?:\.|(?=\s+[^\sa-z\d%|]))|\d{1,3}\.)"
    r"|(?P<label>\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\)|(?:[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\.))\s+(?=\S)"
    r"|(?P<cjk>[一二三四五六七八九十]+、|（[一二三四五六七八九十\d]+）|\d+、|・)\s*(?=\S)"
)


class Clauses:
    """Works out how deep each clause is, from the order in which styles of numbering appear."""

    def __init__(self) -> None:
        self._open: list[tuple[str, str]] = []

    def close(self) -> None:
        self._open = []

    def depth(self, text: str, indent: int = 0) -> int:
        """From 1, or 0 for text that is no clause, which ends the list."""
        marker = MARKER.match(text)
        if not marker:
            self.close()
            return 0
        label = marker[0].strip()
        style = f"{label}{indent}" if marker["bullet"] else self._style(label)
        styles = [open_style for open_style, _ in self._open]
        if style in styles:
            del self._open[styles.index(style) :]
        elif marker["number"]:
            self._open = [(above, last) for above, last in self._open if style.startswith(above + ".")]
        self._open.append((style, label.strip("().")))
        return len(self._open)

    def _style(self, label: str) -> str:
        if label[0].isdigit() or label[1:2].isdigit():
            return re.sub(r"\d+", "1", label.rstrip("."))
        letters = label.strip("().")
        if not letters.isascii():
            return re.sub(r"\w+", "一", label)
        # "(i)" after "(h)" is a letter.
        follows = len(letters) == 1 and any(last == chr(ord(letters) - 1) for _, last in self._open)
        style = "i" if set(letters.lower()) <= set("ivx") and not follows else "a"
        return label.replace(letters, style.upper() if letters.isupper() else style)
