"""A second opinion on whether a statement answers a question, from a model that follows instructions.

It understands rewording far better than the extractor, at several times the cost, so it is asked only in doubt.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..core import models
from ..core.encoders import encoder
from ..core.errors import ModelError
from . import prompts

# Its verdict only ranks a statement, so the start of a very long one is enough.
_LONGEST = 1500


class Referee:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.name, self._device = name, device

    @cached_property
    def absence(self) -> str:
        """Why it cannot be had, if it cannot. Questions are then still answered, on the first look alone."""
        try:
            with models.loading():
                models.fetch(self.name)
        except ModelError as error:
            return str(error)
        return ""

    def odds(self, question: str, statements: Sequence[str]) -> list[float]:
        """For each statement, the log odds of "yes" over "no"."""
        model = encoder(self.name, "referee", self._device)
        yes, no = ([tokens.ids[0] for tokens in model.tokenize([word, word.title()])] for word in ("yes", "no"))
        asked = model.tokenize([prompts.referee(statement[:_LONGEST], question) for statement in statements])
        found = {place: logits for place, (logits,) in model.run(asked)}
        return [float(np.logaddexp(*found[i][yes]) - np.logaddexp(*found[i][no])) for i in range(len(asked))]
