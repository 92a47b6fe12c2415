"""Claims checked a second: Quoth against the same model reading each whole passage in fp32, cut at its limit."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import torch
from checker_sets import read_set
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from quoth.core import models
from quoth.grounding.checker.checker import Checker
from quoth.grounding.checker.records import Pair, Source


def timed(name: str, count: int, work: Callable[[], object]) -> float:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"{name}: {count / wall:.2f} claims a second, {count / processor:.2f} a second of processor time")
    return processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of sets, as for fit_checker.py")
    parser.add_argument("--model", required=True)
    parser.add_argument("-n", type=int, default=15, help="rows of each label in a set")
    args = parser.parse_args()
    pairs = [example.pair for path in sorted(args.data.rglob("*.jsonl")) for example in read_set(path, args.n)]

    checker = Checker(args.model, "cpu")
    checker.check([Pair("Rye is ground.", (Source("The mill grinds rye."),))])
    ours = timed("Quoth", len(pairs), lambda: checker.check(pairs))

    folder = models.fetch(args.model)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()

    def read_whole() -> None:
        passages = [(" ".join(source.text for source in pair.sources), pair.claim) for pair in pairs]
        passages.sort(key=lambda texts: len(texts[0]))  # Batches of like length waste the least on padding.
        for first in range(0, len(passages), 4):
            inputs = tokenizer(
                passages[first : first + 4], truncation=True, max_length=512, padding=True, return_tensors="pt"
            )
            model(**inputs)

    with torch.inference_mode():
        whole = timed("Whole passage in fp32", len(pairs), read_whole)
    print(f"{len(pairs)} claims; {whole / ours:.1f} times as fast, by processor time")


if __name__ == "__main__":
    main()
