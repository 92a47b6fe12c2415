"""Quoth and stock LlamaIndex on one folder, one after the other: ratios, latency percentiles and peak memory.

    python benchmarks/side_by_side.py FOLDER [--questions FILE] [--claims DIR]

The first run installs the stock stack into .stock/. Models are downloaded and converted before any clock starts.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from measuring import QUOTH, percentiles, print_table, run, shown
from time_checker import claims_a_second

from quoth.app.lists import read_questions
from quoth.core import models
from quoth.core.settings import load_settings
from quoth.grounding.profiles import writer_name

HERE = Path(__file__).resolve().parent


def stock_python() -> Path:
    home = HERE.parent / ".stock"
    if not home.exists():
        venv.create(home, with_pip=True)
    install = ["-m", "pip", "install", "--quiet", "--requirement", HERE / "stock-requirements.txt"]
    subprocess.run([home / "bin/python", *install], check=True)
    return home / "bin/python"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", type=Path, help="a list, as for `quoth ask --questions`")
    parser.add_argument("-n", type=int, default=40, help="how many of them to ask")
    parser.add_argument("--stock-n", type=int, default=6, help="how many of those to ask the stock stack")
    parser.add_argument("--claims", type=Path, help="a folder of labelled claims, as for fit_checker.py")
    args = parser.parse_args()
    listed = read_questions(args.questions.name, args.questions.read_bytes()) if args.questions else []
    questions = [question.text for question in random.Random(0).sample(listed, min(args.n, len(listed)))]

    python, settings = stock_python(), load_settings()
    with tempfile.TemporaryDirectory() as scratch:
        run(*QUOTH, "doctor", "--fetch", "--library", scratch)
    used = [str(models.fetch(name)) for name in (settings.embedder, writer_name(settings))]
    ours = run(sys.executable, HERE / "quoth_side.py", json.dumps([str(args.folder), questions]))
    theirs = run(python, HERE / "stock_side.py", json.dumps([str(args.folder), *used, questions[: args.stock_n]]))
    quoth, stock = (json.loads(side.output.splitlines()[-1]) for side in (ours, theirs))

    rows = [["", "Stock", "Quoth", "Ratio"], ["Passages", f"{stock['passages']:,}", f"{quoth['passages']:,}", ""]]
    for key, label in {
        "ingest": "Ingest, every passage embedded",
        "searchable": "Until a question can be asked",
        "first reply": "Until the first reply is back",
    }.items():
        rows.append([label, shown(stock["ingest"]), shown(quoth[key]), f"{stock['ingest'] / quoth[key]:.1f}x"])
    for key, label in {
        "write": "An answer in `write` mode",
        "written": "Those for which the writer ran",
        "write, declined": '"I do not know" in `write` mode',
        "quote": "An answer in `quote` mode",
        "quote, declined": '"I do not know" in `quote` mode',
    }.items():
        if quoth[key] and stock["write"]:
            ratio = statistics.median(stock["write"]) / statistics.median(quoth[key])
            times = percentiles(stock["write"]), percentiles(quoth[key])
            rows.append([f"{label} ({len(quoth[key])})", *times, f"{ratio:.1f}x"])
    rows.append(["Peak memory", f"{theirs.gigabytes:.1f} GB", f"{ours.gigabytes:.1f} GB", ""])
    print_table(rows)
    if args.claims:
        plain, checker = claims_a_second(args.claims, settings.checker)
        print(f"| Claims checked a second | {plain:.1f} | {checker:.1f} | {checker / plain:.1f}x |")


if __name__ == "__main__":
    main()
