import random
import textwrap

import pytest
from offices import block_with, context, outline

from quoth.ingest.readers.formats import read

TERMS = """\
                        HARBOUR STORAGE TERMS
                        Edition 4, March 2021

1. Use of the Unit.

  1.1. The customer may keep goods in the unit for as long as the fee
  is paid, provided that the customer:

    (a) keeps no fuel, paint or other goods that are named in clause
    7. This list may change;

    or

    (b) locks the door:

        (i) at night.

******************************************
*                                        *
*  2. No Warranty                        *
*  --------------                        *
*                                        *
*  The unit is let as it stands, with    *
*  no promise that it is dry.            *
*                                        *
******************************************
"""


def text(content):
    return read("a.txt", content.encode())


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_layout_becomes_headings_and_clauses(newline):
    reading = text(TERMS.replace("\n", newline))
    title = "HARBOUR STORAGE TERMS Edition 4, March 2021"
    assert context(reading, "(i)", "heading") == [title, "1. Use of the Unit."]
    assert [lead[:4] for lead in context(reading, "(i)", "lead_in")] == ["1.1.", "(b) "]
    assert block_with(reading, "(a)").text.endswith("in clause 7. This list may change;")
    assert reading.blocks[-1].text == "The unit is let as it stands, with no promise that it is dry."
    assert context(reading, "is dry", "heading") == [title, "2. No Warranty"]


@pytest.mark.parametrize("seed", range(20))
def test_paragraphs_come_back_whole_at_any_margin(seed):
    chance = random.Random(seed)
    words = ["the", "tenant", "pays", "London", "rent,", "45", "days", "notwithstanding", "Acme", "a"]

    def sentence():
        return "The " + " ".join(chance.choices(words, k=chance.randint(4, 25))) + " ends."

    paragraphs = [" ".join(sentence() for _ in range(chance.randint(1, 4))) for _ in range(6)]
    margin = chance.randint(45, 110)
    assert text("\n\n".join(textwrap.fill(p, margin) for p in paragraphs)).text.split("\n") == paragraphs


@pytest.mark.parametrize(
    "lines",
    [
        [f"2024-03-0{n} 10:00:00 INFO the backup of volume {n} ended without any error." for n in range(1, 5)],
        ["apples", "green pears", "milk"],
        ["The rent is due on the first day of each month.", "The deposit is kept in a separate bank account."],
        ["Tenant: Harbour Storage and Shipping Company Limited", "Landlord: Northern Quay Property Holdings Ltd."],
        ["Review the lease for the northern warehouse", "Send the notice to the tenant of unit four", "Call the bank"],
    ],
)
def test_lines_that_were_not_wrapped_stay_apart(lines):
    assert text("\n".join(lines)).text.split("\n") == lines


def test_wrapped_japanese_joins_without_a_space():
    sentence = "借主は契約を終了する場合には少なくとも三十日前までに書面で貸主に通知しなければならないものとする。"
    assert text("\n".join(textwrap.wrap(sentence, 20))).text == sentence


def test_a_numbered_list_is_not_a_run_of_headings():
    reading = text("Bring:\n\n1. Passport\n2. Signed Lease\n\nThen wait.")
    assert [kind for kind, _ in outline(reading)] == ["paragraph", "item", "item", "paragraph"]


def test_aligned_columns_are_a_table():
    reading = text("Fees in euros:\n\nUnit      Monthly fee\n-----     -----\nSmall     40\nLarge     95\n")
    assert context(reading, "Large | 95", "header") == ["Unit | Monthly fee"]
    assert context(reading, "Large | 95", "caption") == ["Fees in euros:"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_give_the_same_text(encoding):
    sentence = "The café charges £50 for a “naïve” déjà vu."
    assert read("a.txt", sentence.encode(encoding)).text == sentence


def test_a_sentence_runs_over_a_page_break():
    start = "The customer may keep goods in the unit for as long as the monthly fee"
    assert text(f"{start}\n\n\f\nis paid in full.").text == f"{start} is paid in full."


def test_colour_codes_are_dropped():
    assert text("The backup \x1b[1;31mfailed\x1b[0m twice.").text == "The backup failed twice."


def test_an_article_is_a_heading_and_a_signature_is_not():
    notice = "This letter is private, and is meant only for the person who is named in it. " * 2
    reading = text(f"ARTICLE IV\nRENT\nIt is due.\n\nKind Regards\n\nHarbour Storage\n\n{notice}")
    assert context(reading, "private", "heading") == ["ARTICLE IV RENT"]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_a_marker_with_nothing_after_it_is_text(name):
    assert read(name, "一、\n\n・\n\nEnd.".encode()).text == "一、\n・\nEnd."
