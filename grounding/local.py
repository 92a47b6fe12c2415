"""The default writer: a transformers model in this process, as a LlamaIndex LLM."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    CompletionResponse,
    CompletionResponseGen,
    LLMMetadata,
)
from llama_index.core.llms.callbacks import llm_chat_callback, llm_completion_callback
from llama_index.core.llms.custom import CustomLLM

from ..core import models
from ..core.predictors import predictor
from .decoding import Decoder, Sampling


def loaded(name: str, device: str) -> Decoder:
    return models.once((name, "writer", device), lambda: Decoder(predictor(name, device)))


class LocalLLM(CustomLLM):
    """Takes `response_format` and the sampling options as an OpenAI-compatible server does."""

    model: str
    device: str = "auto"

    @property
    def metadata(self) -> LLMMetadata:
        decoder = loaded(self.model, self.device)
        return LLMMetadata(context_window=decoder.context, is_chat_model=True, model_name=decoder.model.identity)

    @llm_chat_callback()
    def chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        decoder = loaded(self.model, self.device)
        model = decoder.model
        with model.lock:
            plain = model.tokenizer.backend_tokenizer
            turns = [{"role": m.role.value, "content": models.defused(plain, m.content or "")} for m in messages]
            prompt = model.tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_dict=False)
        schema = kwargs.get("response_format", {}).get("json_schema", {}).get("schema")
        sampling = Sampling(**{field.name: kwargs[field.name] for field in fields(Sampling) if field.name in kwargs})
        text, finish = decoder.generate(prompt, schema, sampling)
        raw = {"choices": [{"finish_reason": finish}], "usage": {"prompt_tokens": len(prompt)}}
        return ChatResponse(message=ChatMessage(role="assistant", content=text), raw=raw)

    @llm_completion_callback()
    def complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponse:
        reply = self.chat([ChatMessage(role="user", content=prompt)], **kwargs)
        return CompletionResponse(text=reply.message.content or "", raw=reply.raw)

    @llm_completion_callback()
    def stream_complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponseGen:
        """The whole reply as one piece."""
        text = self.complete(prompt, **kwargs).text
        yield CompletionResponse(text=text, delta=text)
