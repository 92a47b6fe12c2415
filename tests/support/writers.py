"""Writers that say what a test tells them to: an LLM in this process, and a server for faults."""

import json
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from llama_index.core.llms import CompletionResponse, CustomLLM, LLMMetadata
from loopback import on_loopback


class Scripted(CustomLLM):
    """Each reply is a text, or a list of (claim, words): the claim cites the evidence that holds those words."""

    replies: list[Any]
    prompts: list[str] = []  # noqa: RUF012 (pydantic copies it)
    name: str = "scripted-70b"

    @property
    def metadata(self):
        return LLMMetadata(model_name=self.name)

    def complete(self, prompt, formatted=False, **options):
        self.prompts.append(prompt)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        if not isinstance(reply, str):
            lines = prompt.rpartition("<evidence>\n")[2].splitlines()
            claims = [
                {
                    "text": text,
                    "evidence": [next(n for n, line in enumerate(lines, 1) if word in line) for word in words],
                }
                for text, *words in reply
            ]
            reply = json.dumps({"claims": claims})
        return CompletionResponse(text=reply)

    def stream_complete(self, prompt, formatted=False, **options):
        raise NotImplementedError


def completion(content, finish="stop", prompt_tokens=5000, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 1, "total_tokens": prompt_tokens + 1}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}


@contextmanager
def scripted_server(*replies):
    """Yields its URL and the requests that it got. A reply is a completion, an HTTP status, seconds to hang, or a
    function that gives one of these.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "headers": self.headers, **body})
            reply = replies[min(len(requests), len(replies)) - 1]
            reply = reply() if callable(reply) else reply
            if isinstance(reply, float):
                return time.sleep(reply)
            failure = {"error": {"message": f"refused {self.headers['Authorization']}"}}
            data = json.dumps(reply if isinstance(reply, dict) else failure).encode()
            self.send_response(200 if isinstance(reply, dict) else reply)
            for name, value in {"Content-Type": "application/json", "Retry-After-Ms": 1, "Location": "/moved"}.items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(data)
            return None

        def log_message(self, *_):
            pass

    with on_loopback(Handler) as url:
        yield url, requests
