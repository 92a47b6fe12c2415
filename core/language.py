"""Is a text in the one language that the default models know?"""

import re
from functools import lru_cache

_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u02ff\u1e00-\u1eff\ufb00-\ufb06]")
# How far, in log likelihood, another language must lead English. Short texts are ambiguous, and get the doubt.
_LEAD = 20.0
_SAMPLE = 2000


@lru_cache(maxsize=4096)
def is_english(text: str) -> bool:
    """False only on evidence of another language: names, codes and figures belong to none."""
    words = _WORD.findall(text[:_SAMPLE])
    letters = "".join(words)
    if len(_OTHER_SCRIPT.findall(letters)) > 0.2 * len(letters) + 1:
        return False
    plain = [word for word in words if word.islower()]
    if not plain:
        return True
    # Capitalised words may be foreign names in an English sentence, so the others must agree.
    return _lead(" ".join(words)) < _LEAD or _lead(" ".join(plain)) <= 0


def _lead(text: str) -> float:
    import py3langid

    scores = dict(py3langid.rank(text))
    # "zxx" is no language at all, and Nigerian Pidgin shares most of its words with English.
    english = max(scores.pop(code) for code in ("en", "zxx", "pcm"))
    return float(max(scores.values()) - english)
