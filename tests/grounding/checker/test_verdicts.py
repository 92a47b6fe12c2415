"""The whole checker, on the default model."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from statistics import fmean

import pytest

from quoth.core.settings import Settings
from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.records import Pair, Source


@pytest.fixture(scope="module")
def checker():
    return Checker("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli")


def judged(checker, claim, *texts, context=()):
    [judgement] = checker.check([Pair(claim, tuple(Source(text, context) for text in texts))])
    return judgement


def test_the_default_model_has_its_own_calibration(checker):
    assert checker.calibration.model == Settings.model_fields["checker"].default


def test_the_identity_names_the_revision(checker):
    assert re.fullmatch(r"MoritzLaurer/[\w-]+@[0-9a-f]{40}", checker.identity)


def test_a_wrong_figure_is_named_beside_the_right_one(checker):
    judgement = judged(
        checker, "The tenant must give 60 days of notice.", "Pets are welcome. The tenant must give 45 days of notice."
    )
    assert (judgement.verdict, judgement.reason) == ("contradicted", "the claim says 60 days; the source says 45 days")
    assert judgement.deciding == "The tenant must give 45 days of notice."
    assert judgement.used == ((0, 18, 57),)


def test_an_added_detail_is_named(checker):
    judgement = judged(
        checker, "The firm opened a depot in Leeds with a state grant.", "The firm opened a depot in Leeds."
    )
    assert (judgement.verdict, judgement.reason) == ("partial", "the source does not say “with a state grant”")


def test_every_sentence_of_a_claim_must_hold(checker):
    source = "The museum opens at nine. Children enter free of charge."
    assert judged(checker, "The museum opens at nine. Entry is free for children.", source).verdict == "supported"
    assert judged(checker, "The museum opens at nine. Its cafe serves lunch.", source).verdict == "partial"


@pytest.mark.parametrize(
    "source",
    [
        "The cafe sells 45 kinds of tea.",
        "Invoices must be paid within 45 days.",
        "The landlord must give 45 days of notice before an inspection.",
        "The tenant must not keep pets.",
    ],
)
def test_text_on_another_subject_contradicts_nothing(checker, source):
    assert judged(checker, "The tenant must give 60 days of notice to end the lease.", source).verdict == "unsupported"


def test_several_citations_combine_and_an_idle_one_is_not_used(checker):
    sources = "The mill was built in 1887.", "Otters live in the river.", "The mill grinds rye."
    judgement = judged(checker, "The mill, built in 1887, grinds rye.", *sources)
    assert judgement.verdict == "supported"
    assert [index for index, _, _ in judgement.used] == [0, 2]


@pytest.mark.parametrize(
    ("claim", "text", "context"),
    [
        ("Ada Roy founded the clinic.", "She founded the clinic.", [("antecedent", "Ada Roy is a vet.")]),
        ("Acme's revenue rose in 2023.", "Revenue rose.", [("title", "reports/Acme_2023.pdf")]),
        ("Staff must not smoke indoors.", "smoke indoors", [("lead_in", "Staff must not:")]),
        (
            "Net sales were $4.2 billion in 2023.",
            "Net sales | 4,200 | 3,900",
            [("caption", "Results (in millions)"), ("header", " | 2023 | 2022")],
        ),
    ],
)
def test_context_supplies_what_a_sentence_leaves_out(checker, claim, text, context):
    assert judged(checker, claim, text, context=tuple(context)).verdict == "supported"
    assert judged(checker, claim, text).verdict != "supported"


@pytest.mark.parametrize(
    ("lead_in", "item"),
    [
        ("You must not:", "Park in the yard."),
        ("The plaintiff alleges:", "The seller hid the leak."),
        ("If the rent is late:", "The landlord may end the lease."),
        ("Common myths:", "Vaccines weaken the immune system."),
    ],
)
def test_an_item_is_no_quote_without_the_lead_in_that_governs_it(checker, lead_in, item):
    assert judged(checker, item, item, context=(("lead_in", lead_in),)).verdict != "supported"
    assert judged(checker, item, f"{lead_in}\n- {item}").verdict != "supported"


def test_a_conflict_names_the_sentence_that_disagrees(checker):
    judgement = judged(
        checker, "The tenant pays the deposit.", "The tenant signs. The landlord alone pays the deposit."
    )
    assert (judgement.verdict, judgement.deciding) == ("contradicted", "The landlord alone pays the deposit.")


@pytest.mark.parametrize("filler", ["rye and oats and " * 200, "rye/oats/" * 200])
def test_a_claim_longer_than_the_model_reads_is_unchecked(checker, filler):
    judgement = judged(checker, f"The mill grinds {filler}wheat.", "The mill grinds rye.")
    assert (judgement.verdict, judgement.score) == ("unchecked", 0)


def test_threads_share_a_checker(checker):
    claims = ["Rye is ground by the mill.", "The mill grinds no rye.", "The mill sells bread."] * 2
    with ThreadPoolExecutor(3) as pool:
        verdicts = [j.verdict for j in pool.map(lambda claim: judged(checker, claim, "The mill grinds rye."), claims)]
    assert verdicts == ["supported", "contradicted", "unsupported"] * 2


def test_near_misses_that_were_left_out_of_the_fit_are_caught(checker):
    rows = map(json.loads, files("quoth.data").joinpath("claims.jsonl").read_bytes().splitlines())
    rows = [row for row in rows if row["split"] == "test"]
    judgements = checker.check([Pair(row["claim"], tuple(map(Source, row["evidence"]))) for row in rows])
    true, false = (
        fmean(j.verdict == "supported" for row, j in zip(rows, judgements, strict=True) if row["label"] == label)
        for label in ("supported", "unsupported")
    )
    assert true >= 0.85
    assert false <= 0.05
    assert all(j.reason and j.deciding and 0 <= j.score <= 1 for j in judgements)
