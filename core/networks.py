"""What an encoder needs from the runtime that does its arithmetic."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray

Job = Literal["embedder", "reranker", "extractor", "referee", "checker"]
type Array = NDArray[Any]


class Facts(NamedTuple):
    """The tokenizer as JSON, its padding token, the most tokens that the model reads, and its outputs' names."""

    tokenizer: str
    padding: int
    limit: int
    labels: list[str]


class Network(Protocol):
    facts: Facts
    device: str
    runtime: str
    # The most tokens in a batch, and how many batches it works on at once.
    batch_tokens: int
    streams: int

    def __call__(self, batch: Array) -> list[Array]:
        """Token ids, attention mask and token types, stacked, to the job's outputs. Raises MemoryError if too large."""
