"""A run as one HTML file that loads nothing: figures, the risk-coverage curve, and each failure."""

from collections.abc import Iterable, Sequence
from html import escape
from math import ceil

from .figures import Figure, changes_since, figures_of, risk_coverage, setup_differences
from .runs import Outcome, Run

REPORT_FILE = "report.html"

# Worst first. A case is listed under the first that fits.
_FAILURES = (
    ("false_accepted", True, "False claims accepted"),
    ("errors", True, "Errors"),
    ("wrong", True, "Wrong answers"),
    ("declined", False, "Answered, though labelled unanswerable"),
    ("true_accepted", False, "True claims refused"),
    ("missed", True, "Declined, though labelled answerable"),
    ("found_all", False, "Evidence not in the top 5"),
)
_STYLE = """
body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;max-width:60rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse;font-variant-numeric:tabular-nums;display:block;overflow-x:auto}
td,th{text-align:left;padding:.25rem 1.2rem .25rem 0;border-bottom:1px solid #dde2e8;vertical-align:top}
h2{margin-top:2rem}details{border-bottom:1px solid #dde2e8;padding:.35rem 0}summary{cursor:pointer}
dt{font-weight:600;margin-top:.4rem}dd{margin:0 0 .3rem 1rem;white-space:pre-wrap;max-height:14rem;overflow:auto}
dd,summary,li{overflow-wrap:anywhere}small{color:#566273}svg{max-width:36rem;font-size:12px}
"""
_LEFT, _TOP, _WIDTH, _HEIGHT = 60, 14, 480, 220


def report_html(run: Run, old: Run | None = None) -> str:
    figures = figures_of(run)
    overall = [(f.figure, *f.shown, f"{f.cases:,}", f.meaning) for f in figures if not f.kind]
    parts = [
        f"<h1>Evaluation of {escape(run.file)}</h1>",
        f"<p>{len(run.outcomes):,} {run.subject}, {escape(run.created)}. Every share is judged against the file's "
        "labels. Intervals are 95%.</p>",
        *(f"<p><strong>{escape(note)}</strong></p>" for note in run.notes),
        _table(("Figure", "Value", "Interval", "Cases", "Meaning"), overall),
        _comparison(old, run) if old else "",
        _plot(run, old),
        _kinds(figures),
        _failures(run),
        "<h2>Set-up</h2>",
        _table(("Setting", "Value"), [(name, str(value)) for name, value in run.setup.items() if value is not None]),
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>Evaluation of {escape(run.file)}</title><style>{_STYLE}</style>{''.join(parts)}</html>"
    )


def by_kind(figures: Sequence[Figure]) -> list[list[str]]:
    """A header, and a row of shares for each kind. Empty if the cases have no kinds."""
    cells = {(f.kind, f.figure): f"{f.value:.0%} of {f.cases:,}" for f in figures if f.kind and f.figure != "errors"}
    names = [figure.figure for figure in figures if not figure.kind and any(n == figure.figure for _, n in cells)]
    rows = [[kind, *(cells.get((kind, name), "") for name in names)] for kind in dict.fromkeys(k for k, _ in cells)]
    return [["kind", *names], *rows] if rows else []


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "<table>" + line("th", header) + "".join(line("td", row) for row in rows) + "</table>"


def _kinds(figures: Sequence[Figure]) -> str:
    rows = by_kind(figures)
    return "<h2>By kind</h2>" + _table(rows[0], rows[1:]) if rows else ""


def _comparison(old: Run, new: Run) -> str:
    rows = [(change.figure, f"{change.cases:,}", *change.shown) for change in changes_since(old, new)]
    before = {figure.figure: figure.shown[0] for figure in figures_of(old) if not figure.kind}
    times = [f for f in figures_of(new) if f.figure.endswith(("_p50", "_mean")) and f.figure in before]
    rows += [(f.figure, "", before[f.figure], f.shown[0], "", "", "") for f in times]
    return (
        f"<h2>Since the run of {escape(old.created)}</h2>"
        + _table(("Figure", "Shared cases", "Before", "Now", "Change in points", "Cases", "Finding"), rows)
        + "<ul>"
        + "".join(f"<li>{escape(difference)}</li>" for difference in setup_differences(old, new))
        + "</ul>"
    )


def _plot(run: Run, old: Run | None) -> str:
    points, earlier = risk_coverage(run), risk_coverage(old) if old else []
    if not points:
        return ""
    top = max(1, ceil(5 * max(risk for _, risk in (*points, *earlier)))) / 5
    kept, bad = ("answered", "wrong") if run.subject == "questions" else ("accepted", "false")

    def place(coverage: float, risk: float) -> tuple[float, float]:
        return round(_LEFT + coverage * _WIDTH, 1), round(_TOP + (1 - risk / top) * _HEIGHT, 1)

    shapes = []
    for step in range(5):
        x, y = place(step / 4, top * step / 4)
        shapes.append(
            f'<path d="M{_LEFT} {y}h{_WIDTH}M{x} {_TOP}v{_HEIGHT}" stroke="#dde2e8"/>'
            f'<text x="{_LEFT - 8}" y="{y + 4}" text-anchor="end">{top * step / 4:.0%}</text>'
            f'<text x="{x}" y="{_TOP + _HEIGHT + 18}" text-anchor="middle">{step / 4:.0%}</text>'
        )
    for curve, colour, dashes in ((earlier, "#77818f", "5 4"), (points, "#1a5fb4", "none")):
        if placed := [place(*point) for point in curve]:
            line = " ".join(f"{x},{y}" for x, y in placed)
            shapes.append(
                f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2" '
                f'stroke-dasharray="{dashes}"/>'
                f'<circle cx="{placed[-1][0]}" cy="{placed[-1][1]}" r="4" fill="{colour}"/>'
            )
    return (
        f"<h2>Risk and coverage</h2><p>The dot is this run: {points[-1][0]:.0%} of the {run.subject} were {kept}, and "
        f"{points[-1][1]:.0%} of those were {bad} by their labels. To its left is what a stricter threshold on Quoth's "
        f"confidence would give.{' The dashed line is the earlier run.' * bool(earlier)}</p>"
        f'<svg viewBox="0 0 570 280" role="img" aria-label="Risk against coverage">{"".join(shapes)}'
        f'<text x="{_LEFT + _WIDTH / 2}" y="274" text-anchor="middle">Coverage: {run.subject} {kept}</text>'
        f'<text transform="translate(12 {_TOP + _HEIGHT / 2}) rotate(-90)" text-anchor="middle">'
        f"Risk: {bad}, of those {kept}</text></svg>"
    )


def _failures(run: Run) -> str:
    listed: dict[str, list[Outcome]] = {title: [] for *_, title in _FAILURES}
    for outcome in sorted(run.outcomes, key=lambda outcome: -(outcome.confidence or 0)):
        if title := next((title for mark, bad, title in _FAILURES if outcome.marks.get(mark) is bad), None):
            listed[title].append(outcome)
    sections = [f"<h3>{title} ({len(o):,})</h3>{''.join(map(_failure, o))}" for title, o in listed.items() if o]
    return "<h2>Failures</h2>" + ("".join(sections) or "<p>None.</p>")


def _failure(outcome: Outcome) -> str:
    facts = {
        "Expected": [outcome.expected],
        "Quoth said": [outcome.said],
        "It cited": outcome.cited,
        "Labelled evidence": outcome.evidence,
        "The search found": outcome.retrieved,
    }
    listing = "".join(
        f"<dt>{term}</dt>" + "".join(f'<dd dir="auto">{escape(text)}</dd>' for text in texts)
        for term, texts in facts.items()
        if any(texts)
    )
    sure = "" if outcome.confidence is None else f"confidence {outcome.confidence:.2f}"
    remarks = escape(", ".join(filter(None, (str(outcome.id), outcome.kind, sure))))
    return f"<details><summary>{escape(outcome.text)} <small>{remarks}</small></summary><dl>{listing}</dl></details>"
