"""Asks a language model for claims, and trusts nothing about its reply."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core import models
from ..core.errors import ModelError
from ..core.privacy import switch_off_telemetry
from ..core.settings import Settings
from . import prompts
from .profiles import Profile, profile_for, writer_name

if TYPE_CHECKING:
    from llama_index.core.llms import LLM

_THINKING = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)
_FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)
_SAMPLED_TEMPERATURE = 0.7
# A reasoning model thinks at length before its reply, and a server counts both against the limit.
_THINKING_TOKENS = 1200


class Written(NamedTuple):
    """`evidence` counts from 0."""

    text: str
    evidence: tuple[int, ...]


class Writer:
    def __init__(self, settings: Settings, llm: LLM | None = None) -> None:
        self._settings, self._given = settings, llm
        self.is_local = llm is None and settings.server is None

    @cached_property
    def profile(self) -> Profile:
        name = self.given or writer_name(self._settings)
        return profile_for(self._settings, name, local=self.is_local)

    @property
    def given(self) -> str | None:
        """The name of an LLM that was passed in, which the settings do not tell."""
        return self._given.metadata.model_name if self._given else None

    @property
    def identity(self) -> str:
        return self._llm.metadata.model_name

    def write(
        self, question: str, evidence: Sequence[str], raw: list[str], *, reasoning: bool = False, sample: int = 0
    ) -> list[Written]:
        """Claims, or none if the model declines. Samples after number 0 are drawn at random. `raw` gets the reply."""
        profile = self.profile
        messages = prompts.write(
            evidence, question, examples=profile.examples, fully=profile.trusted, reasoning=reasoning
        )
        most = profile.claims if profile.trusted else min(profile.claims, len(evidence))
        schema = prompts.write_schema(len(evidence), most, reasoning=reasoning)
        return [_written(claim, len(evidence)) for claim in self._ask(messages, schema, "claims", raw, sample)]

    def plan(self, question: str, evidence: Sequence[str], raw: list[str]) -> list[str]:
        searches = self._ask(prompts.plan(evidence, question), prompts.plan_schema(), "searches", raw, 0)
        return [search[:300] for search in searches[:3] if isinstance(search, str) and search.strip()]

    @cached_property
    def _llm(self) -> LLM:
        if self._given is not None:
            return self._given
        switch_off_telemetry()
        with models.loading():
            if self._settings.server:
                from .server import server_llm

                served: LLM = server_llm(self._settings)
                return served
            from .local import LocalLLM

            return LocalLLM(model=writer_name(self._settings), device=self._settings.device)

    def _options(self, schema: dict[str, Any], sample: int) -> dict[str, Any]:
        """Other kinds of LLM have options of their own, set by their maker, and learn the format from the prompt."""
        if self._given is not None and not hasattr(self._given, "api_base"):
            return {}
        settings = self._settings
        options = {
            "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
            "max_tokens": self.profile.reply_tokens + _THINKING_TOKENS * (self.profile.trusted and not self.is_local),
            "temperature": settings.temperature or (_SAMPLED_TEMPERATURE if sample else 0),
            "top_p": settings.top_p,
            "seed": settings.seed + sample,
        }
        beyond_openai: dict[str, float] = {"top_k": settings.top_k} if settings.top_k else {}
        if settings.repetition_penalty != 1:  # vLLM's name for it, and llama.cpp's.
            beyond_openai |= dict.fromkeys(("repetition_penalty", "repeat_penalty"), settings.repetition_penalty)
        return options | (beyond_openai if self.is_local or not beyond_openai else {"extra_body": beyond_openai})

    def _ask(
        self, messages: list[prompts.Message], schema: dict[str, Any], key: str, raw: list[str], sample: int
    ) -> list[Any]:
        llm = self._llm
        from llama_index.core.base.llms.types import ChatMessage

        try:
            turns = [ChatMessage(role=role, content=content) for role, content in messages]
            response = llm.chat(turns, **self._options(schema, sample))
        except ModelError:
            raise
        except Exception as error:  # Each kind of LLM has errors of its own.
            raise ModelError(self._failure(error)) from error
        text = response.message.content or ""
        raw.append(text)
        _check_whole(response.raw, sum(len(content.split()) for _, content in messages))
        reply = _THINKING.sub("", text)
        try:
            found = json.loads(fenced[1] if (fenced := _FENCED.fullmatch(reply)) else reply)[key]
        except ValueError, KeyError, TypeError:
            found = None
        if not isinstance(found, list):
            raise ModelError(f"The writer's reply is not JSON with a list of {key}. Is it a chat model?")
        return found

    def _failure(self, error: Exception) -> str:
        where = f" at {self._settings.server}" if self._settings.server else ""
        message = f"The writer{where} failed: {type(error).__name__}: {error}"
        secret = self._settings.api_key.get_secret_value() if self._settings.api_key else ""
        return (message.replace(secret, "[key]") if secret else message)[:500]


def _check_whole(raw: Any, prompt_words: int) -> None:
    """A cut prompt and a cut reply both arrive as a success."""
    details = raw.model_dump(warnings=False) if hasattr(raw, "model_dump") else raw if isinstance(raw, dict) else {}
    finish = (details.get("choices") or [{}])[0].get("finish_reason")
    if finish in ("length", "loop", "content_filter"):
        cause = {"length": "it reached the token limit", "loop": "it began to repeat itself"}
        raise ModelError(f"The writer's reply was cut off: {cause.get(finish, 'the server filtered it')}.")
    # No tokenizer makes fewer tokens than there are words.
    if 0 < (read := (details.get("usage") or {}).get("prompt_tokens") or 0) < prompt_words:
        raise ModelError(
            f"The server read only {read} tokens of a prompt of {prompt_words} words. Give the model a longer "
            "context; for Ollama, set OLLAMA_CONTEXT_LENGTH=8192 where it runs."
        )


def _written(claim: Any, count: int) -> Written:
    text, numbers = (claim.get("text"), claim.get("evidence")) if isinstance(claim, dict) else (None, None)
    if not isinstance(text, str) or not isinstance(numbers, list) or not numbers:
        raise ModelError("The writer gave a claim without text or without evidence.")
    if invented := [number for number in numbers if type(number) is not int or not 1 <= number <= count]:
        raise ModelError(f"The writer cited evidence {invented[0]!r}, but was given only numbers 1 to {count}.")
    return Written(prompts.as_text(text), tuple(dict.fromkeys(n - 1 for n in numbers)))
