"""What each job takes from its model, as a torch module that can be run or converted."""

from typing import Any

import numpy as np
import torch

from . import models
from .networks import Array, Facts, Job

_KINDS: dict[Job, str] = {
    "embedder": "SentenceTransformer",
    "reranker": "AutoModelForSequenceClassification",
    "extractor": "AutoModelForQuestionAnswering",
    "referee": "AutoModelForSeq2SeqLM",
    "checker": "AutoModelForSequenceClassification",
}
# Tokens in a batch, padding included. A CPU gains nothing from batches that overflow its cache.
_BATCH_TOKENS = {"cpu": 1536, "mps": 8192, "cuda": 32768}


class Head(torch.nn.Module):
    """Outputs: an embedder's vector; a reranker's logits; an extractor's start and end logits; a referee's logits
    for the first token of its reply; a checker's logits, its layer three quarters of the way up, and its last layer.
    """

    def __init__(self, model: models.Model, job: Job) -> None:
        super().__init__()
        self.model, self._job = model.module, job
        self._has_types = "token_type_ids" in model.tokenizer.model_input_names

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor) -> tuple[torch.Tensor, ...]:
        inputs = {"input_ids": ids, "attention_mask": mask} | ({"token_type_ids": types} if self._has_types else {})
        if self._job == "embedder":
            return (self.model(inputs)["sentence_embedding"],)
        if self._job == "referee":
            start = ids[:, :1] * 0 + self.model.config.decoder_start_token_id
            return (self.model(**inputs, decoder_input_ids=start, use_cache=False).logits[:, 0],)
        output = self.model(**inputs, output_hidden_states=self._job == "checker")
        if self._job == "extractor":
            return output.start_logits, output.end_logits
        if self._job == "reranker":
            return (output.logits,)
        layers = output.get("hidden_states") or output["decoder_hidden_states"]
        return output.logits, layers[(len(layers) - 1) * 3 // 4], layers[-1]


class TorchNetwork:
    streams = 1

    def __init__(self, name: str, job: Job, device: str, dtype: Any = None) -> None:
        self._model = model = models.load(name, _KINDS[job], device, dtype)
        self.head = Head(model, job).eval()
        self.device: str = model.module.device.type
        self.batch_tokens = _BATCH_TOKENS[self.device]
        self.runtime = f"torch, {str(next(self.head.parameters()).dtype).removeprefix('torch.')}"
        config = None if job == "embedder" else model.module.config
        self.facts = Facts(
            tokenizer=model.tokenizer.backend_tokenizer.to_str(),
            padding=model.tokenizer.pad_token_id,
            limit=int(min(model.tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512))),
            labels=[config.id2label[place] for place in sorted(config.id2label)] if config else [],
        )

    def __call__(self, batch: Array) -> list[Array]:
        try:
            with self._model.lock, torch.inference_mode():
                outputs = self.head(*torch.from_numpy(batch).to(self._model.module.device))
                return [np.asarray(output.float().cpu()) for output in outputs]
        except torch.OutOfMemoryError:
            raise MemoryError from None
