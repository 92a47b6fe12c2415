"""An answer as server-sent events: its stages, each claim once it has passed its check, and then the whole."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict

from starlette.responses import StreamingResponse

from ...core.records import Answer, Progress
from ...index.store import Report
from ..replies import saved
from ..web.jobs import explained
from .lanes import Lane

EVENTS = "text/event-stream"


async def streamed(lane: Lane, ask: Callable[[Report], Answer]) -> StreamingResponse:
    loop, steps = asyncio.get_running_loop(), asyncio.Queue[Progress | None]()

    def report(step: Progress) -> None:
        loop.call_soon_threadsafe(steps.put_nowait, step)

    answer = lane.start(lambda: ask(report))
    answer.add_done_callback(lambda _: steps.put_nowait(None))
    # A bad request fails before its first step, and so can still get a status of its own.
    if (first := await steps.get()) is None:
        answer.result()

    async def events() -> AsyncIterator[str]:
        step = first
        while step:
            if step.claim:
                yield _event("claim", asdict(step.claim))
            else:
                yield _event("progress", {"stage": step.stage, "done": step.done, "total": step.total})
            step = await steps.get()
        if error := answer.exception():
            yield _event("error", {"detail": explained(error)})
        else:
            yield _event("answer", asdict(saved(answer.result())))

    return StreamingResponse(events(), media_type=EVENTS)


def _event(name: str, data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
