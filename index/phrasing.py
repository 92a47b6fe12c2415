"""Puts a question in the terms that documents use."""

import re

from ..core.sentences import sentence_spans

_NAMES = "January February March April August September October November December June July"
_MONTHS = {month[:3].lower(): month for month in _NAMES.split()} | {"sept": "September"}
_PERIODS = {
    "h1": "first half (January to June)",
    "h2": "second half (July to December)",
    "q1": "first quarter (Q1)",
    "q2": "second quarter (Q2)",
    "q3": "third quarter (Q3)",
    "q4": "fourth quarter (Q4)",
}
_SHORT = {
    "approx": "approximately",
    "avg": "average",
    "capex": "capital expenditures (purchases of property, plant and equipment)",
    "cogs": "cost of goods sold (cost of sales)",
    "dept": "department",
    "eps": "earnings per share (EPS)",
    "govt": "government",
    "mgmt": "management",
    "opex": "operating expenses",
    "p&l": "statement of income (operations)",
    "pp&e": "property, plant and equipment",
    "ppe": "property, plant and equipment (PPE)",
    "ppne": "property, plant and equipment",
    "m&a": "acquisitions and divestitures (M&A)",
    "ppl": "people",
    "qty": "quantity",
    "r&d": "research and development (R&D)",
    "sg&a": "selling, general and administrative (SG&A)",
    "whats": "what is",
    "yoy": "year over year",
    "ytd": "year to date",
}
# "H1 23", "Q3'22" and "1H2022".
_SHORT_PERIOD = re.compile(r"\b(?:([HQ])([1-4])[ '’]|([1-4])([HQ])[ '’]?)(?:20)?(\d\d)\b(?![.,]\d|%)", re.IGNORECASE)
_YEAR = r"(?:FY ?)?(?:19|20)\d\d"


# Accounts seldom state a ratio, so the statement that holds its parts is looked for too.
_INCOME = (
    "consolidated statements of income operations earnings: net sales revenues, cost of sales, net income per share"
)
_BALANCE = "consolidated balance sheets: total current assets, cash, receivables, inventories, property, total assets"
_OWED = "consolidated balance sheets: total current liabilities, accounts payable, long-term debt, total equity"
_CASH = "consolidated statements of cash flows: net cash provided by operating activities"
_SPENT = "consolidated statements of cash flows: investing financing activities, purchases of property, dividends paid"
_STATEMENTS = {
    r"(?:gross|operating|net|profit|ebitda) (?:\w+ )?margin|income statement|statements? of (?:income|operations)"
    r"|p&l|interest coverage|return on (?:assets|equity)|\bro[ae]\b|(?:asset|inventory) turnover": _INCOME,
    r"balance sheet|financial position|(?:quick|current) ratio|working capital|return on assets|\broa\b"
    r"|(?:asset|inventory) turnover|capital.intensi|days (?:sales|inventory) outstanding": _BALANCE,
    r"balance sheet|(?:quick|current) ratio|working capital|debt.to.equity|days payables? outstanding": _OWED,
    r"cash flow": _CASH,
    r"cash flow statement|free cash flow|statements? of cash flows|capex|capital expenditure|payout ratio": _SPENT,
}
# A sentence on how to reply, which no document would match.
_DIRECTION = re.compile(
    r"(?:please |now )?(?:answer|round|respond|assume|approach|(?:give|provide) (?:a|your) (?:response|answer)"
    r"|base your|you are|be (?:brief|concise)|cite|keep it)\b[^?:]*$"
    r"|if\b.*\b(?:say|state|explain) (?:so|that|why)\b",
    re.IGNORECASE,
)


def asks_for_date(question: str) -> bool:
    return bool(re.search(r"\bdate[sd]?\b|\bwhen\b.*\b(?:released|published|issued|written|signed)\b", question, re.I))


def related_searches(question: str) -> list[str]:
    return [search for asked, search in _STATEMENTS.items() if re.search(asked, question, re.IGNORECASE)]


def spelled_out(question: str) -> str:
    """The question without its shorthand, and without its directions on how to reply."""
    sentences = [question[start:end] for start, end in sentence_spans(question)]
    question = " ".join(sentence for sentence in sentences if not _DIRECTION.match(sentence)) or question
    # "Jan" and "Q1" are a month and a quarter only beside a date.
    if re.search(r"\d\d", question):
        question = re.sub(r"\bFY ?'?(\d\d)\b", r"FY20\1", question, flags=re.IGNORECASE)
        question = _SHORT_PERIOD.sub(lambda m: f"{m[1] or m[4]}{m[2] or m[3]} 20{m[5]}", question)
        month = rf"\b({'|'.join(_MONTHS)})\b\.?(?=[ ,]+\d|[-–]| to )|(?<=[-–])({'|'.join(_MONTHS)})\b"
        question = re.sub(month, lambda found: _MONTHS[(found[1] or found[2]).lower()], question, flags=re.IGNORECASE)
    if re.search(_YEAR, question):
        question = re.sub(r"\b(?:h[12]|q[1-4])\b", lambda found: _PERIODS[found[0].lower()], question, flags=re.I)
    return re.sub(r"[\w&]+", lambda found: _SHORT.get(found[0].lower(), found[0]), question)
