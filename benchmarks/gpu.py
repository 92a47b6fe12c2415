"""Each model on the GPU, if there is one, as Quoth runs it and as its own library does by default.

    python benchmarks/gpu.py LIBRARY

The inputs are the library's passages. Each side warms up on others than those that are timed, since a GPU can be slow
on a length that is new to it.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from measuring import print_table, timed
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoModelForCausalLM, pipeline

from quoth import Library
from quoth.core import models
from quoth.core.settings import Settings
from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.entailment import Query
from quoth.grounding.decoding import Sampling
from quoth.grounding.local import loaded
from quoth.grounding.profiles import writer_name
from quoth.index.embedder import Embedder
from quoth.index.passages import Indexed, indexed, last_embedded
from quoth.index.reranker import Reranker

# The usual way, then Quoth's. Each takes the passages of one request.
Sides = tuple[Callable[[Sequence[Indexed]], object], Callable[[Sequence[Indexed]], object]]

WRITTEN = 80


def opening(passage: Indexed) -> str:
    return " ".join(passage.text.split()[:15])


def embedding(settings: Settings) -> Sides:
    usual = SentenceTransformer(str(models.fetch(settings.embedder)))
    return (
        lambda passages: usual.encode([" / ".join((*one.context, one.text)) for one in passages]),
        Embedder(settings.embedder, settings.device).passages,
    )


def reranking(settings: Settings) -> Sides:
    usual, ours = CrossEncoder(str(models.fetch(settings.reranker))), Reranker(settings.reranker, settings.device)
    return (
        lambda passages: usual.predict([(opening(passages[0]), one.text) for one in passages]),
        lambda passages: ours.scores(opening(passages[0]), [one.text for one in passages]),
    )


def checking(settings: Settings) -> Sides:
    usual, ours = (
        pipeline("text-classification", str(models.fetch(settings.checker))),
        Checker(settings.checker, settings.device),
    )
    return (
        lambda passages: usual([{"text": one.text, "text_pair": opening(one)} for one in passages]),
        lambda passages: ours.ask([Query(one.text, opening(one)) for one in passages]),
    )


def writing(settings: Settings) -> Sides:
    """Both sample, and Quoth is held to a string too long to finish, so that each writes as many tokens."""
    name, device = writer_name(settings), models.device_for(settings.device)
    usual: Any = AutoModelForCausalLM.from_pretrained(models.fetch(name)).to(device)
    ours = loaded(name, settings.device)

    def prompt(passages: Sequence[Indexed]) -> list[int]:
        return list(ours.model.tokenizer.encode("\n".join(one.text for one in passages)))

    length = {"min_new_tokens": WRITTEN, "max_new_tokens": WRITTEN}
    endless = {"type": "string", "minLength": 20 * WRITTEN}
    return (
        lambda passages: usual.generate(torch.tensor([prompt(passages)]).to(device), do_sample=True, **length).cpu(),
        lambda passages: ours.generate(prompt(passages), endless, Sampling(WRITTEN, temperature=1)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("-n", type=int, default=8, help="how many requests of each kind")
    args = parser.parse_args()
    library = Library(args.library)
    database, chance = library.store.database, random.Random(0)
    passages = list(indexed(database, 0, last_embedded(database)))
    rows = [[f"A second, on {models.device_for(library.settings.device)}", "The library's default", "Quoth", "Ratio"]]
    for label, sides, size, units in (
        ("Passages embedded", embedding, 1024, 1024),
        ("Passages reranked, 30 to a question", reranking, 30, 30),
        ("Pairs checked, 100 at a time", checking, 100, 100),
        ("Tokens written after 8 passages", writing, 8, WRITTEN),
    ):
        warming, *asked = (chance.choices(passages, k=size) for _ in range(args.n + 1))
        rates = []
        for side in sides(library.settings):
            side(warming)
            rates.append(args.n * units / timed(lambda side=side, asked=asked: list(map(side, asked))))
        rows.append([label, *(f"{rate:,.0f}" for rate in rates), f"{rates[1] / rates[0]:.1f}x"])
    print_table(rows)


if __name__ == "__main__":
    main()
