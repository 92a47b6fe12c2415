"""The English words that signal a condition, an attribution, a hedge, a duty, a negation or a calculation."""

import re


def _any(alternatives: str) -> re.Pattern[str]:
    """Whole words in any case. The alternatives may run over several lines."""
    return re.compile(rf"\b(?:{''.join(line.strip() for line in alternatives.splitlines())})\b", re.IGNORECASE)


_MAY = r"(?-i:may)"

CONDITION = _any(
    r"""(?<!even )(?<!as )(?<!see )(?<!check )(?<!ask )(?<!know )(?<!determine )if(?! any\b(?! \w))|unless
    |provided(?:,? however,)? that|(?<=, )provided(?! (?:by|for|to|in|with)\b)|on (?:the )?condition|assuming
    |(?<!is )(?<!are )(?<!be )subject to|(?:as|so) long as|in the event|in case|except|excluding|other than
    |only (?:when|where|after|with|for|while|during|once|upon)|(?:contingent|conditional|conditioned) (?:up)?on
    |save (?:for|where|as)|to the extent|^should(?! not)|^had"""
)
# Whom a statement is true of: "for students under 25", "in mice".
GROUP = _any(
    r"""(?:for|among|in|to)(?= (?:\w+ )?(?:\w+s|those|people|children|women|men|staff)
    [ ](?:who|whose|aged|(?:under|over|above|below|older than|younger than) \d))|in(?= (?:mice|rats|vitro|animals)\b)"""
)
# These limit a rule, but in a narrative they only tell the time or the place.
RULE_CONDITION = _any(
    r"""(?<!, )(?:when|whenever|where|until|once(?! (?:a|per|every|each)\b))|upon|^after|^following
    |with(?:out)?(?= (?:\S+ ){0,4}(?:consent|approval|permission))"""
)
RULE = _any(rf"shall|must|{_MAY}|entitled|will(?=.* (?:once|until) )")
QUALIFIED = _any(
    r"""if|unless|provided|when|whenever|where|until|once|except|only|subject to|long as|event|case|depend\w*
    |condition\w*|certain|some|sometimes"""
)

_PARTISAN = r"""complaint|plaintiffs?|defendants?|claimants?|lawsuit|indictment|prosecut\w+|critics?|witness\w*
    |whistle-?blowers?|former \w+|opponents?|activists|union|sources|(?:press|media|news) reports?"""
ALLEGED = _any(
    rf"""alleg\w+|(?:claim|assert|argue|maintain|insist|believe|suspect|speculate|assume|fear)(?:s|e?d)? that
    |(?<!a )(?<!any )(?<!the )(?:claim|assert|insist|believe|suspect)(?:s|e?d)?(?= (?:the|it|they|he|she) )|contend\w*
    |claim(?:s|ed) to|accus(?:es|ed)|rumou?r\w*|purported\w*|supposedly|reportedly|hypothesi[sz]\w*|myths?
    |misconceptions?|(?:believed|thought|suspected) to|according to (?:the |an? )?(?:{_PARTISAN})
    |(?:{_PARTISAN}) (?:sa(?:y|ys|id)|state[sd]?)"""
)
INTENDED = _any(
    r"""(?:plan|intend|aim|hope|seek)(?:s|ned|ed|ning|ing)? to|expect(?:s|ed)?|anticipat(?:es?|ed)|propos(?:es?|ed|als?)
    |forecasts?|predict(?:s|ed)|projected|(?:is|are|was|were) considering|would have|draft (?:\w+ ){1,2}would"""
)
ATTRIBUTED = _any(
    r"""according|sa(?:y|ys|id)|state[sd]|report\w*|alleg\w+|claim\w*|assert\w*|argu\w+|conten[dt]\w*|maintain\w*
    |insist\w*|belie\w+|suspect\w*|accus\w+|rumou?r\w*|purport\w*|suppos\w+|hypothes\w+|thought|thinks?|view|opinion
    |plan(?:s|ned|ning)?|inten[dt]\w*|aim\w*|hop(?:e[sd]?|ing)|seek\w*|sought|want\w*|expect\w*|anticipat\w+|propos\w+
    |forecast\w*|predict\w*|project\w*|consider\w*|goal|target\w*|would|suggest\w*|estimat\w+|put forward|set to
    |due to|scheduled|draft|outlook|guidance|theor\w+|designed|meant|speculat\w+|assum\w+|myths?|misconceptions?"""
)

POSSIBLE = _any(rf"{_MAY}|might|could|possibly|perhaps|potentially|(?:appears?|seems?) to")
OPTIONAL = _any(rf"{_MAY}|can|should|entitled|permitted|allowed|encouraged|recommended|advised|right to|option\w*")
HEDGED = _any(
    rf"""{OPTIONAL.pattern}|{POSSIBLE.pattern}|cannot|possib\w+|potential\w*|(?:un)?likely|probabl\w+|risks?|chance
    |able|free to|lets?|allow\w*|permi\w+|rights?|power|authori\w+|discretion|eligible|some|sometimes|often|appears?
    |seems?|apparent\w*|enabl\w+|choose|up to"""
)
REQUIRED = _any(r"must|shall|required|obliged|obligated|mandatory|compulsory|ha(?:s|ve) to|needs? to")

NEGATOR = _any(r"not(?! only| limited)|no|never|neither|nor|none|cannot|\w+n['’]t")
PROHIBITION = _any(rf"{NEGATOR.pattern}|prohibit\w*|forb[iao]d\w*|banned|barred|exclu(?:de[sd]?|sions?)")
# Whatever might carry a negation, generously: a match only sends the question to the model.
NEGATIVE = _any(
    rf"""{PROHIBITION.pattern}|non\w*|un\w+|in\w+(?:ble|ent|ate|id|ive|ect)|i(?:ll|mp|rr)\w+|dis\w+|\w+less|without
    |nothing|nobody|lack\w*|fail\w*|free|only|few|bars?|bans?|exclu\w+|exempt\w*|refus\w+|declin\w+|den[iy]\w*|avoid\w*
    |prevent\w*|absen\w+|rather|instead|optional|zero|except|other than"""
)

UP = _any(
    r"""r[io]sen?|rises|gr[eo]wn?|grows|growth|increas\w+|up|gain\w*|climb\w*|more|higher|greater|larger|longer|heavier
    |exceed\w*|above|rais\w+"""
)
DOWN = _any(
    r"""f[ae]ll|fallen|falls|drop\w*|declin\w+|decreas\w+|down|reduc\w+|shr[aiu]nk|cut|less|fewer|lower\w*|smaller
    |shorter|cheaper|lighter|below"""
)
LOSS = _any(rf"{DOWN.pattern}|loss\w*|lost|deficit|negative|minus|outflow|used")
PROFIT = _any(r"income|profit\w*|gains?|earn\w+|surplus|inflow|provided|growth|grew|rose|increas\w+")
TOTAL = _any(r"total\w*|together|altogether|combined|sum|add(?:s|ed)? up|in all|overall|aggregate|plus|both|across")
GAP = _any(r"differ\w*|gap|remain\w*|left|rest|balance|outstanding|unspent|net|chang\w+|sav\w+|not|profit|improv\w+")
RATE = _any(r"each|per|every|apiece|times|a (?:day|week|month|year)|(?:dai|week|month|quarter|hour)ly")
MEAN = _any(r"average\w*|mean")
NET_OF = _any(r"discounted|after|including|inclusive|net")
EARLIER = _any(r"from|compared|versus|against|last|previous\w*|prior|earlier|before|original\w*|initial\w*|baseline")
PERIODS = {
    "day": _any("daily|day"),
    "week": _any("weekly|week"),
    "month": _any("monthly|month"),
    "quarter": _any("quarterly|quarter"),
    "year": _any(r"yearly|annual\w*|year"),
}
