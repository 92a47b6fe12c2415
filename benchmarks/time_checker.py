"""Claims checked a second: Quoth against the same model reading each whole passage in fp32, cut at its limit."""

import argparse
from pathlib import Path

from checker_sets import read_set
from measuring import timed

from quoth.core import models
from quoth.core.settings import load_settings
from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.records import Pair, Source


def claims_a_second(data: Path, name: str, each: int = 15) -> tuple[float, float]:
    """The plain way's rate, then Quoth's, on so many rows of either label from each set."""
    import torch

    pairs = [example.pair for path in sorted(data.rglob("*.jsonl")) for example in read_set(path, each)]
    checker = Checker(name, "cpu")
    checker.check([Pair("Rye is ground.", (Source("The mill grinds rye."),))])
    ours = timed(lambda: checker.check(pairs))

    model = models.load(name, "AutoModelForSequenceClassification", "cpu", torch.float32)
    passages = [(" ".join(source.text for source in pair.sources), pair.claim) for pair in pairs]
    passages.sort(key=lambda texts: len(texts[0]))  # Batches of like length waste the least on padding.
    cut = {"truncation": True, "max_length": 512, "padding": True, "return_tensors": "pt"}

    def read_whole() -> None:
        for first in range(0, len(passages), 4):
            model.module(**model.tokenizer(passages[first : first + 4], **cut))

    with torch.inference_mode():
        return len(pairs) / timed(read_whole), len(pairs) / ours


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of sets, as for fit_checker.py")
    parser.add_argument("--model", default=load_settings().checker)
    parser.add_argument("-n", type=int, default=15, help="rows of each label in a set")
    args = parser.parse_args()
    plain, quoth = claims_a_second(args.data, args.model, args.n)
    print(f"Whole passage in fp32: {plain:.1f} a second. Quoth: {quoth:.1f}, or {quoth / plain:.1f} times as many.")
