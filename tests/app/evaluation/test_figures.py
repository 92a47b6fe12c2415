import lxml.html
import pytest

from quoth.app.evaluation.figures import changes_since, figures_of, risk_coverage
from quoth.app.evaluation.report import report_html
from quoth.app.evaluation.runs import Outcome, Run, load_run, save_run

MARKUP = "</dd><script>alert(1)</script>"


def claims(*cases, first=0):
    """Each case is its label, whether it was accepted, and the checker's score."""
    outcomes = []
    for n, (true, accepted, score) in enumerate(cases, first):
        marks = {"true_accepted" if true else "false_accepted": accepted}
        texts = dict.fromkeys(("id", "kind", "text", "said", "expected"), MARKUP) | {"evidence": (MARKUP,)}
        outcomes.append(Outcome(key=str(n), group=str(n), marks=marks, confidence=score, **texts))
    about = {"file": MARKUP, "created": MARKUP, "setup": {MARKUP: f"{MARKUP}{len(cases)}"}, "notes": (MARKUP,)}
    return Run(subject="claims", outcomes=tuple(outcomes), **about)


def test_accepting_everything_is_half_right_however_many_claims_are_true():
    figures = figures_of(claims(*[(True, True, 0.99)] * 9, (False, True, 0.99)))
    expected = {"balanced_accuracy": 0.5, "true_accepted": 1, "false_accepted": 1}
    assert {figure.figure: figure.value for figure in figures if not figure.kind} == expected


def test_runs_are_compared_on_the_cases_that_they_share():
    old = claims((True, False, 0), *[(False, True, 1)] * 20, *[(True, True, 1)] * 10)
    new = claims(*[(False, False, 0)] * 15, *[(False, True, 1)] * 5, (True, False, 0), *[(True, True, 1)] * 20, first=1)
    found = {c.figure: (c.old, c.new, c.cases, c.better, c.worse, c.finding) for c in changes_since(old, new)}
    assert found == {
        "balanced_accuracy": pytest.approx((0.5, 0.825, 30, 15, 1, "better")),
        "true_accepted": pytest.approx((1, 0.9, 10, 0, 1, "no clear change")),
        "false_accepted": pytest.approx((1, 0.25, 20, 15, 0, "better")),
    }
    assert [change.finding for change in changes_since(new, old)] == ["worse", "no clear change", "worse"]


def test_the_curve_goes_from_the_surest_and_never_splits_a_tie():
    run = claims((True, True, 0.6), (False, True, 0.8), (True, True, 0.8), (True, True, 0.9), (False, False, 0.1))
    assert risk_coverage(run) == [(0.2, 0), (0.6, 1 / 3), (0.8, 0.25)]


def test_the_report_lists_each_failure_and_keeps_text_as_text(tmp_path):
    save_run(run := claims((True, True, 0.9), (False, True, 0.8), (True, False, 0.1)), tmp_path)
    assert load_run(tmp_path) == run
    page = lxml.html.fromstring(report_html(run, claims((True, True, 0.5))))
    assert not page.xpath("//script | //*[@src or @href]") and len(page.xpath("//polyline")) == 2
    assert page.xpath("//h3/text()") == ["False claims accepted (1)", "True claims refused (1)"]
    assert page.xpath("//dd/text()") == [MARKUP] * 6
