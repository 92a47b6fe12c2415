"""Settings: arguments first, then QUOTH_* variables, then a TOML file."""

import os
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, TomlConfigSettingsSource

from .errors import UsageError

_PREFIX = "QUOTH_"


def data_folder() -> Path:
    return platformdirs.user_data_path("quoth")


def config_file() -> Path:
    """Never a file in the working folder or the library: someone else's file could name a server."""
    return Path(os.environ.get("QUOTH_CONFIG") or platformdirs.user_config_path("quoth") / "config.toml")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, extra="forbid", frozen=True, env_ignore_empty=True)

    library: Path = Field(default_factory=lambda: data_folder() / "library")
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"

    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    extractor: str = "deepset/roberta-base-squad2"
    # "off" does without it.
    referee: str = "google/flan-t5-large"
    checker: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    # The writer: a hub name or folder, or the name that `server` knows it by. Unset, it follows the device.
    model: str | None = None
    server: str | None = None
    api_key: SecretStr | None = None
    timeout: float = Field(default=120, gt=0)
    profile: Literal["auto", "small", "large"] = "auto"

    temperature: float = Field(default=0, ge=0, le=2)
    top_p: float = Field(default=1, gt=0, le=1)
    top_k: int = Field(default=0, ge=0)
    repetition_penalty: float = Field(default=1, ge=1, le=2)
    seed: int = Field(default=0, ge=0, lt=2**31)

    @field_validator("server")
    @classmethod
    def _is_plain_url(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError("should be a URL such as http://127.0.0.1:8000/v1")
            if parts.username or parts.password or parts.query:
                raise ValueError("is recorded with each answer, so it may hold no credentials; use QUOTH_API_KEY")
        return url

    @model_validator(mode="after")
    def _server_has_model(self) -> Settings:
        if self.server and not self.model:
            raise ValueError("a server needs the name of its model: add --model NAME")
        return self

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, config_file())

    def recorded(self) -> dict[str, Any]:
        """What is saved with an answer: no secret, and not where the library lives."""
        return self.model_dump(mode="json", exclude={"api_key", "library"})


def load_settings(**given: Any) -> Settings:
    """Settings from all three sources. An argument of None counts as not given."""
    known = {_PREFIX + name.upper() for name in (*Settings.model_fields, "config", "password")}
    if unknown := sorted(name for name in os.environ if name.startswith(_PREFIX) and name not in known):
        raise UsageError(f"Unknown setting {unknown[0]}. The settings are: {', '.join(sorted(known))}.")
    if os.environ.get("QUOTH_CONFIG") and not config_file().is_file():
        raise UsageError(f"QUOTH_CONFIG names {config_file()}, which is not a file.")
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise UsageError("; ".join(map(_explain, error.errors()))) from None
    except (ValueError, OSError) as error:
        raise UsageError(f"Could not read {config_file()}: {error}") from error


def _explain(error: Any) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"Unknown setting {name!r}. The settings are: {', '.join(Settings.model_fields)}"
    value = "" if name in ("", "api_key", "server") else f" = {error['input']!r}"
    return f"Bad setting {name}{value}: {error['msg'].removeprefix('Value error, ')}"
