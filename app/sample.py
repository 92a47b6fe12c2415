"""The sample: four fictional documents about a bakery, and questions to put to them."""

from pathlib import Path

from .. import data
from ..core.settings import data_folder

DOCUMENTS = Path(data.__file__).parent / "sample"
QUESTIONS = Path(data.__file__).parent / "questions.jsonl"


def sample_folder() -> Path:
    """A library of its own, so that the sample is never cited beside a user's files."""
    return data_folder() / "sample"
