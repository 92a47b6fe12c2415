"""Exports from the page: the menu that offers them, and the route that makes them."""

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ...audit.auditing import FORMATS
from ...core.errors import QuothError
from .elements import Element, el
from .workspace import Desk, Workspace


class _Wanted(BaseModel):
    library: Path
    format: str
    # None is all. An empty selection must never be taken for that.
    ids: list[str] | None = Field(min_length=1)
    password: str = ""


def export_menu(desk: Desk, ids: Sequence[str] | None, label: str = "Export") -> Element:
    choices = [
        el(
            "button",
            el("b", name.upper() if len(name) < 5 else name.capitalize()),
            el("span", kind.description.replace("`", "")),
            kind.caution and el("small.caution", kind.caution),
            data_format=name,
        )
        for name, kind in FORMATS.items()
    ]
    hint = "Password, if a cited PDF is locked"
    password = el("input", type="password", placeholder=hint, aria_label=hint, autocomplete="off")
    wanted = json.dumps({"library": str(desk.library.folder), "ids": ids})
    opener = el("button.tool", label, data_opens_menu=True, aria_haspopup=True)
    return el(".menu", opener, el(".choices", choices, password, popover="auto"), data_export=wanted)


def route(workspace: Workspace) -> Route:
    def export(wanted: _Wanted) -> Response:
        audit = workspace.listed_desk(wanted.library).library.audit
        content = audit.export(wanted.format, *wanted.ids or (), password=wanted.password or None)
        kind = FORMATS[wanted.format]
        name = f"quoth-{datetime.now():%Y-%m-%d-%H%M%S}{kind.suffix}"
        return Response(
            content, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=kind.mime
        )

    async def download(request: Request) -> Response:
        try:
            return await run_in_threadpool(export, _Wanted.model_validate_json(await request.body()))
        except ValidationError:
            return PlainTextResponse("Give JSON with a library, a format, and ids or null.", 400)
        except QuothError as error:
            return PlainTextResponse(str(error), 400)

    return Route("/download", download, methods=["POST"])
