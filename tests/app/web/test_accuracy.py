import json
import re
from pathlib import Path

from playwright.sync_api import expect

from quoth.app.web.accuracy import error_rates
from quoth.app.web.elements import asset
from quoth.core.settings import load_settings


def test_the_pages_error_rates_are_the_documented_ones_of_the_default_checker():
    manual = (Path(__file__).parents[3] / "docs" / "checker.md").read_text("utf-8")
    sizes = re.findall(r"^\| [\w-]+ \| ([\d,]+) \| [\d.]+% \|", manual, re.MULTILINE)
    true, false = re.search(r"^\| Mean \| +\| ([\d.]+)% \| ([\d.]+)% \|", manual, re.MULTILINE).groups()
    assert len(sizes) == 5
    assert json.loads(asset("error-rates.json")) == {
        "model": load_settings().checker,
        "claims": sum(int(size.replace(",", "")) for size in sizes),
        "true_accepted": round(float(true) / 100, 3),
        "false_accepted": round(float(false) / 100, 3),
    }


def test_another_checker_gets_no_borrowed_rates():
    assert "%" not in error_rates("someone/another-model")


def test_the_rates_are_one_click_away(visit):
    visit.page.get_by_text("How far to trust a verdict").click()
    expect(visit.page.get_by_text("% of the false ones")).to_be_visible()
