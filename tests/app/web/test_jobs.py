import threading
import time

from quoth.app.library import Library
from quoth.app.web.jobs import Jobs
from quoth.app.web.warming import Warming
from quoth.core.errors import ReadError
from quoth.core.records import Progress


def finished(work):
    for _ in range(6000):
        if work.finished:
            return work
        time.sleep(0.02)
    raise AssertionError("It did not finish.")


def test_a_stopped_job_says_how_far_it_got_and_one_that_waits_never_starts():
    jobs, began, carry_on = Jobs(), threading.Event(), threading.Event()

    def work(job):
        job.report(Progress("Reading", 1, 4))
        began.set()
        carry_on.wait()
        job.report(Progress("Reading", 2, 4))
        job.results.append("too far")

    first, second = jobs.start("documents", "first", work), jobs.start("documents", "second", work)
    began.wait()
    assert not finished(jobs.start("documents", "another lane", lambda job: None, lane=1)).error
    jobs.dismiss(first.id)
    jobs.dismiss(second.id)
    carry_on.set()
    assert (finished(first).error, first.results) == ("Stopped before the end, at 25%.", [])
    assert (finished(second).error, second.step.stage) == ("Stopped before the end.", "Waiting")


def test_a_failed_job_gives_its_cause_but_no_detail_of_a_bug():
    def unreadable(job):
        raise ReadError("It is damaged.")

    jobs = Jobs()
    assert finished(jobs.start("draft", "", unreadable)).error == "It is damaged."
    error = finished(jobs.start("draft", "", lambda job: {}["secret"])).error
    assert "KeyError" in error and "secret" not in error


def test_a_model_that_cannot_load_is_reported_by_name(tmp_path):
    warming = Warming(Library(tmp_path, embedder="not/a/valid/name"))
    warming.start()
    assert "not/a/valid/name" in finished(warming).error and not warming.can_quote
