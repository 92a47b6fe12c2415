"""A writer on an OpenAI-compatible server that the user named."""

import ipaddress
from urllib.parse import urlsplit

import openai
from llama_index.llms.openai_like import OpenAILike

from ..core.settings import Settings

_RETRIES = 2


def server_llm(settings: Settings) -> OpenAILike:
    """Nothing is left to the client's defaults, which are OpenAI's address, key and account."""
    assert settings.server and settings.model
    url = settings.server.rstrip("/") + ("" if urlsplit(settings.server).path.strip("/") else "/v1")
    key = settings.api_key.get_secret_value() if settings.api_key else "none"
    # A redirect, or a proxy for a server on this machine, would take documents to a host that nobody named.
    http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not _is_this_machine(url))
    client = openai.OpenAI(
        base_url=url,
        api_key=key,
        organization="",
        project="",
        timeout=settings.timeout,
        max_retries=_RETRIES,
        http_client=http,
    )
    # The client retries 429 and 5xx; LlamaIndex's own retries on top would multiply the wait.
    return OpenAILike(
        model=settings.model, api_base=url, api_key=key, is_chat_model=True, max_retries=0, openai_client=client
    )


def _is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
