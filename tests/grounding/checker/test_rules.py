"""What the checker settles without a model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.grounding.checker.case import prepare
from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.claims import unmarked
from quoth.grounding.checker.evidence import sentences_of
from quoth.grounding.checker.records import Pair, Source

SALES = "Region | 2022 | 2023\nNorth | 410 | 455\nSouth | 120 | 98"


def case(claim, text, *context):
    return prepare(claim, sentences_of([Source(text, context)]))


def without_model(claim, text, *context):
    [judgement] = Checker("no/such-model").check([Pair(claim, (Source(text, context),))])
    return judgement


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        ("Notice is 60 days.", "Notice is 45 days.", "does not give 60 days"),
        ("Notice is 10 days.", "Notice is 10 business days.", "does not give 10 days"),
        ("The fine was $3 billion.", "The fine was $3.4 billion.", "does not give $3 billion"),
        ("The fine was €40.", "The fine was $40.", "does not give €40"),
        ("30% of the cows calved.", "Of 90 cows, 30 calved.", "does not give 30%"),
        ("The store is kept at 5 °C.", "The store is kept at -5 °C.", "does not give 5 °C"),
        ("It was signed on 4 May 2020.", "It was signed in May 2020.", "does not give 4 May 2020"),
        ("Orders are at most 50 units.", "Orders are no fewer than 50 units.", "the source says at least 50"),
        ("The grant is $900.", "The grant is up to $900.", "the source says at most $900"),
        ("North sold 410 in 2023.", SALES, "gives 410 for North, 2022"),
        ("South sold 455 in 2023.", SALES, "gives 455 for North, 2023"),
        ("The Agent must sell the car.", "The Agent may sell the car.", "the source says “may”"),
        ("The Agent may sell the car.", "The Agent shall sell the car.", "the source says “shall”"),
        ("The drought cuts yields.", "The drought could cut yields.", "only with “could”"),
        ("The Agent sold the car.", "The Agent never sold the car.", "only the source says “never sold”"),
        ("The Agent may sell the car.", "The Agent may sell the car unless the Owner objects.", "“unless the Owner"),
        (
            "The Agent may only sell cars.",
            "If the Owner agrees, the Agent may only sell cars.",
            "“If the Owner agrees”",
        ),
        (
            "The Buyer shall pay.",
            "If the goods arrive, the Seller shall bill, and the Buyer shall pay.",
            "“If the goods",
        ),
        ("The Agent can sell the car.", "The Agent may sell the car. This applies only in June.", "only in June"),
        ("Members get a key.", "Members who pay the annual levy get a key.", "only of “Members who pay"),
        ("The drug cured the rash.", "The drug cured the rash in mice.", "“in mice”"),
        ("The Agent lost the key.", "The Agent lost the key, the lawsuit alleges.", "“alleges”"),
        ("The Agent lost the key.", "A former clerk says the Agent lost the key.", "“former clerk says”"),
        ("The Lessor pays for repairs.", "The Lessee pays for repairs.", "the source says “Lessee”"),
        ("Guests must show a card and passport.", "Guests must show a card or passport.", "“card or passport”"),
        ("Churn fell by 8%.", "Churn fell to 8%.", "the source says “to 8”"),
        ("Net income was $120 in 2023.", "Item | 2023\nNet income | (120)", "does not give $120"),
        ("The trial had 250 women.", "The trial had 140 women and 110 men.", "does not give 250"),
        ("The dam burst.", "If the dam burst, the town would flood.", "only supposes"),
        ("The Agent lost the report.", "The Owner alleges:\n(a) the Agent lost the report.", "“alleges”"),
        ("The mill reopens in June.", "The owners plan to reopen the mill in June.", "“plan to”"),
        ("The fees total $90.", "The entry fee is $50 and the exit fee is $30.", "$50 + $30 is 80"),
        ("Sales fell by $8.", "Sales were $48 in 2023 and $40 in 2022.", "does not give $8"),
        ("Sales rose by 20%.", "Sales rose from $80 to $100.", "does not give 20%"),
        ("The entry fee is $80.", "The entry fee is $50 and the exit fee is $30.", "does not give $80"),
    ],
)
def test_a_rule_names_the_fault(claim, source, reason):
    assert reason in case(claim, source).finding.reason


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The fine was $1.2 million.", "The fine was $1,213,400."),
        ("The lease lasts two years.", "The lease lasts 24 months."),
        ("Purchases of plant were $120 in 2023.", "Item | 2023\nPurchases of plant | (120)"),
        ("The net loss was $120 in 2023.", "Item | 2023\nNet income (loss) | (120)"),
        ("Over 400 people came.", "412 people came."),
        ("It was signed in May 2020.", "It was signed on 2020-05-04."),
        ("Orders are 50 units or more.", "Orders are at least 50 units."),
        ("North sold 455 in 2023.", SALES),
        ("North sold $455 million in 2023.", "In millions of dollars.\n" + SALES),
        ("The Agent must not sell the car.", "The Agent may not sell the car."),
        ("The Agent may sell the car if the Owner agrees.", "If the Owner agrees, the Agent may sell the car."),
        ("The Agent shall wash the car.", "The Agent shall wash the car, and if it rains the Owner shall dry it."),
        ("The Owner says that the Agent lost the key.", "The Owner alleges that the Agent lost the key."),
    ],
)
def test_no_rule_rejects_a_true_claim(claim, source):
    assert case(claim, source).finding is None


def test_an_amount_that_ignores_its_tables_scale_is_rejected():
    context = ("caption", "Sales (in millions)"), ("header", "Region | 2023")
    assert "does not give $455" in case("North sold $455 in 2023.", "North | 455", *context).finding.reason


@pytest.mark.parametrize(
    ("claim", "source", "working"),
    [
        ("Sales rose by $8.", "Sales were $48 in 2023 and $40 in 2022.", "$48 − $40"),
        ("Sales rose by 25%.", "Sales rose from $80 to $100.", "($100 − $80) / $80"),
        ("The margin rose by 50 basis points.", "The margin went from 4.0% to 4.5%.", "4.5% − 4.0%"),
        ("A third of the cows calved.", "Of 90 cows, 30 calved.", "30 / 90"),
        ("The trial had 250 people.", "The trial had 140 women and 110 men.", "140 + 110"),
        ("The discounted price is $90.", "The price is $100 and the discount is 10%.", "$100 less 10%"),
        ("The two mills have 70 staff in total.", "One has 42 staff. The other has 28 staff.", "42 + 28"),
        ("The desks cost $600 in total.", "We bought 4 desks at $150 each.", "$150 × 4"),
        ("North's sales rose by 45 from 2022 to 2023.", SALES, "455 − 410"),
    ],
)
def test_a_derived_figure_is_recomputed(claim, source, working):
    prepared = case(claim, source)
    assert prepared.finding is None
    assert prepared.workings[0].startswith(working)


@given(st.integers(50, 10**6), st.integers(50, 10**6), st.integers(-9, 9))
def test_only_the_exact_sum_is_accepted(first, second, error):
    source = f"The entry fee is ${first:,} and the exit fee is ${second:,}."
    assert (case(f"The fees total ${first + second + error:,}.", source).finding is None) == (error == 0)


def test_a_figure_is_respelled_as_the_source_has_it():
    assert case("It cost $1.2 million.", "They paid $1,200,000.").claim == "It cost $1,200,000."


def test_the_model_reads_the_sentences_that_bear_on_the_claim_however_late_they_come():
    filler = "".join(f"Garden plot {n} grows beans and onions. " for n in range(2000))
    premise = case("Ada Roy founded the clinic.", filler + "Ada Roy is a vet. She founded the clinic.").premise
    assert premise == "Ada Roy is a vet. She founded the clinic."


def test_a_sentence_too_long_for_the_model_is_read_in_windows():
    premise = case("The vault code is kept offsite.", "lorem ipsum " * 2000 + "the vault code is kept offsite").premise
    assert "the vault code is kept offsite" in premise
    assert len(premise.split()) <= 160


@pytest.mark.parametrize(
    ("claim", "source", "read"),
    [
        ("Oak Ltd pays.", "Elm Ltd is the Seller and Oak Ltd is the Buyer. The Buyer pays.", "Oak Ltd pays."),
        ("The cream stung.", "We tried a cream and a patch. The latter stung badly or worse.", "a patch stung"),
    ],
)
def test_a_reference_is_spelled_out(claim, source, read):
    assert read in case(claim, source).premise


def test_markers_are_no_part_of_a_claim():
    assert unmarked("- Rent is due [3] monthly [1, 2] (source 4).") == "Rent is due monthly."


@pytest.mark.parametrize(
    ("claim", "source", "context"),
    [
        ("Rent is due monthly [2].", "Pets are allowed. Rent is due\nmonthly.", []),
        ("Rent is due \ud83d.", "Rent is due \ud83d.", []),
        ("Die Miete ist monatlich fällig.", "Die Miete ist monatlich fällig.", []),
        ("You must not: smoke indoors.", "smoke indoors.", [("lead_in", "You must not:")]),
        ("Towels are provided.", "Towels are provided.", [("lead_in", "Please note the following:")]),
        ("North — 2023: 455", "North | 455", [("header", "Region | 2023")]),
    ],
)
def test_a_quote_needs_no_model(claim, source, context):
    judgement = without_model(claim, source, *context)
    assert (judgement.verdict, judgement.score) == ("supported", 1)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Der Mieter muss die Miete zahlen.", "Die Miete ist monatlich fällig."),
        ("The tenant pays 500 euros.", "Der Mieter zahlt jeden Monat 500 Euro an den Vermieter."),
        ("[3]", "Rent is due."),
    ],
)
def test_what_cannot_be_judged_is_unchecked(claim, source):
    assert without_model(claim, source).verdict == "unchecked"


def test_a_claim_that_cites_nothing_is_unsupported():
    assert without_model("Rent is due.", " \n").verdict == "unsupported"


@given(
    st.lists(st.sampled_from(["Rent is due. ", "a | 1", " | ", "\n", "- x", "Note:", "租", " ", "5%", "if ", "A: b"]))
)
def test_any_evidence_is_cut_into_true_spans(pieces):
    text = "".join(pieces)
    sentences = sentences_of([Source(text)])
    assert all(text[one.start : one.end] == one.text for one in sentences)
    assert set(prepare("Rent is 5% in total if due.", sentences).chosen) <= set(sentences)
