import asyncio
import threading

import pytest
from starlette.exceptions import HTTPException

from quoth.app.api.lanes import Lane


def test_a_place_is_freed_by_failure_and_by_cancelling_but_not_while_its_work_runs():
    async def scenario():
        lane, begun, go, done = Lane("tests", 1, 1), threading.Event(), threading.Event(), []
        with pytest.raises(ZeroDivisionError):
            await lane.start(lambda: 1 / 0)
        running, waiting = lane.start(lambda: (begun.set(), go.wait())), lane.start(lambda: done.append("dropped"))
        begun.wait()
        running.cancel()
        waiting.cancel()
        await asyncio.sleep(0)
        last = lane.start(lambda: done.append("last"))
        try:
            with pytest.raises(HTTPException, match="429"):
                lane.start(print)
        finally:
            go.set()
        await last
        return done

    assert asyncio.run(scenario()) == ["last"]
