"""Spells out the shorthand in a question, since documents seldom use it."""

import re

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
    "ppl": "people",
    "qty": "quantity",
    "r&d": "research and development (R&D)",
    "sg&a": "selling, general and administrative (SG&A)",
    "whats": "what is",
    "yoy": "year over year",
    "ytd": "year to date",
}
_YEAR = r"(?:FY ?)?(?:19|20)\d\d"


def spelled_out(question: str) -> str:
    # "Jan" and "Q1" are a month and a quarter only beside a date.
    if re.search(r"\d\d", question):
        question = re.sub(r"\bFY ?'?(\d\d)\b", r"FY20\1", question, flags=re.IGNORECASE)
        month = rf"\b({'|'.join(_MONTHS)})\b\.?(?=[ ,]+\d|[-–]| to )|(?<=[-–])({'|'.join(_MONTHS)})\b"
        question = re.sub(month, lambda found: _MONTHS[(found[1] or found[2]).lower()], question, flags=re.IGNORECASE)
    if re.search(_YEAR, question):
        question = re.sub(r"\b(?:h[12]|q[1-4])\b", lambda found: _PERIODS[found[0].lower()], question, flags=re.I)
    return re.sub(r"[\w&]+", lambda found: _SHORT.get(found[0].lower(), found[0]), question)
