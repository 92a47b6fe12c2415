"""Bring a library into step with some folders, and exit 1 if any file could not be read.

Usage: python ingest_folder.py LIBRARY FOLDER...
"""

import sys
from collections import Counter

from quoth import FileReport, Library, Progress


def show_progress(step: Progress) -> None:
    if step.total:
        print(f"{step.stage}: {step.done / step.total:.0%}", file=sys.stderr)


def show_problem(report: FileReport) -> None:
    if report.reason:
        print(f"{report.status}: {report.document}: {report.reason}")
    if report.unread_pages:
        print(f"unread pages: {report.document}: {', '.join(map(str, report.unread_pages))}")


def main(library: str, folders: list[str]) -> int:
    reports = Library(library).ingest(folders, progress=show_progress, on_file=show_problem)
    counts = Counter(report.status for report in reports)
    print(", ".join(f"{count} {status}" for status, count in counts.items()))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2:]))
