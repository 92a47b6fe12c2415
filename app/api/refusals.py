"""Errors as statuses, each with a `detail` that names the cause."""

from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ...core.errors import NotFoundError, QuothError, ReadError, UsageError
from .bodies import Refusal

_STATUSES: dict[type[Exception], int] = {UsageError: 422, ReadError: 422, NotFoundError: 404}
_MOST_FAULTS = 5
_MEANINGS = {
    400: "The body could not be parsed.",
    404: "No such document or answer.",
    422: "The request is wrong, or its file cannot be read.",
    429: "The queue is full. Retry-After says how long to wait.",
    503: "A model, the library or the disk has failed.",
}
_PLAIN = {"text/plain": {"schema": {"type": "string"}}}

DESCRIBED: dict[int | str, dict[str, Any]] = {
    401: {"description": "The token is missing or wrong.", "content": _PLAIN},
    403: {"description": "The Host or Origin is not this server's.", "content": _PLAIN},
    413: {"description": "The body is too large.", "content": _PLAIN | {"application/json": {}}},
    **{status: {"description": meaning, "model": Refusal} for status, meaning in _MEANINGS.items()},
}


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail.encode(errors="backslashreplace").decode()}, status)


async def _explained(_: Request, error: Exception) -> Response:
    return _refusal(_STATUSES.get(type(error), 503), str(error))


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """The values are left out: one may be a password."""
    faults = []
    for fault in error.errors()[:_MOST_FAULTS]:
        if fault["type"] == "json_invalid":
            return _refusal(400, f"The body is not JSON: {fault['ctx']['error']}.")
        if isinstance(fault.get("input"), bytes):
            return _refusal(400, "The body must be sent with Content-Type: application/json.")
        faults.append(f"{'.'.join(map(str, fault['loc'][1:])) or 'body'}: {fault['msg']}")
    return _refusal(422, "; ".join(faults) + ".")


HANDLERS: dict[Any, Any] = {QuothError: _explained, OSError: _explained, RequestValidationError: _invalid}
