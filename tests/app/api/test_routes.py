import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx
import pytest
from commanding import quoth
from starlette.testclient import TestClient
from writers import Scripted

from quoth import Library
from quoth.app.api.routes import JSON_BYTES, build_api

RENT = "How much is the monthly rent?"
FACTS = {
    RENT: "3,200",
    "Who is responsible for repairing the roof?": "landlord",
    "How many days of holiday do full-time staff get?": "28",
    "When is a doctor's note required?": "seven days",
}


def events_of(response):
    parts = (part.split("\n") for part in response.text.strip().split("\n\n"))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in parts]


def test_every_route_needs_the_token(client, served):
    described = client.get("/openapi.json").json()
    assert described["servers"] == [{"url": "/api"}]
    for path, methods in {**described["paths"], "/openapi.json": ["get"]}.items():
        for method in methods:
            assert httpx.request(method, f"{served.url}/api{path}", trust_env=False).status_code == 401


def test_no_documentation_page_loads_scripts_from_elsewhere(client):
    assert [client.get(page).status_code for page in ("/docs", "/redoc")] == [404, 404]


def test_records_are_those_of_the_command_line(client, folder):
    def printed(*arguments):
        return quoth(*arguments, "--json", "--library", folder).rows

    assert client.get("/documents").json() == printed("docs")
    assert [client.get("/show", params={"document": "lease.pdf"}).json()] == printed("show", "lease.pdf")
    found, [searched] = client.post("/search", json={"question": RENT, "k": 2}).json(), printed("search", RENT, "-k", 2)
    assert found.keys() >= searched.keys() and found["passages"] == searched["passages"]
    answer = client.post("/ask", json={"question": RENT, "mode": "quote"}).json()
    [asked] = printed("ask", RENT, "--mode", "quote")
    assert answer.keys() == asked.keys() and answer["claims"] == asked["claims"] != []
    assert client.get(f"/answers/{answer['answer_id']}").json() == answer
    assert client.get("/answers", params={"last": 1}).json() == [asked]


def test_a_streamed_answer_is_the_saved_answer(client):
    events = events_of(client.post("/ask/stream", json={"question": RENT, "mode": "quote"}))
    name, answer = events[-1]
    assert events[0] == ("progress", {"stage": "Searching", "done": 0, "total": 0})
    assert name == "answer" and "3,200" in answer["text"]
    assert [data for name, data in events if name == "claim"] == answer["claims"]
    assert client.get(f"/answers/{answer['id']}").json() == answer


def test_a_stream_ends_with_the_cause_when_the_writer_fails(sample_library):
    library = Library(sample_library.folder, llm=Scripted(replies=[RuntimeError("out of memory")]))
    name, answer = events_of(TestClient(build_api(library)).post("/ask/stream", json={"question": RENT}))[-1]
    assert (name, answer["status"]) == ("answer", "error") and "out of memory" in answer["reason"]


def test_an_upload_is_answered_from_and_exported(client):
    files = [("files", ("../van.txt", "The delivery van is insured by Müller Mutual.".encode("cp1252")))]
    reports = client.post("/ingest", files=[*files, ("files", ("cut.pdf", b"%PDF-1.7"))]).json()
    assert [report["status"] for report in reports] == ["added", "failed"]
    asked = {"question": "Who insures the delivery van?", "mode": "quote", "within": [reports[0]["document"]]}
    answer = client.post("/ask", json=asked).json()
    exported = client.post("/export", json={"format": "csv", "ids": [answer["id"]]})
    assert exported.headers["content-type"].startswith("text/csv")
    assert "Müller Mutual" in exported.text and "3,200" not in exported.text


def test_the_sample_takes_no_uploads(sample_library):
    refused = TestClient(build_api(sample_library, is_sample=True)).post("/ingest", files={"files": ("a.txt", b"Hi.")})
    assert refused.status_code == 422 and len(sample_library.documents()) == 4


def test_drafts_and_pairs_are_checked(client):
    draft = "Full-time staff get 28 days of paid holiday a year. The rent is £4,100 a month."
    typed = client.post("/check", json={"text": draft}).json()
    assert [claim["verdict"] == "supported" for claim in typed["claims"]] == [False, True]
    uploaded = client.post("/check/file", files={"file": ("memo.txt", draft)}, data={"within": "lease.pdf"}).json()
    assert uploaded["question"] == "memo.txt" and "supported" not in [c["verdict"] for c in uploaded["claims"]]
    pairs = [{"claim": f"The fee is £{fee}.", "evidence": ["The fee is £5."]} for fee in (5, 6)]
    judged = client.post("/check/pairs", json={"pairs": [pairs[0] | {"id": "a"}, pairs[1]]}).json()
    assert [(row["id"], row["verdict"]) for row in judged] == [("a", "supported"), (2, "contradicted")]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/ask", {"question": " "}, 422, "empty"),
        ("/ask", {"question": "x" * 1001}, 422, "1000 characters"),
        ("/ask", {"question": RENT, "mode": "fast"}, 422, "mode"),
        ("/ask", {"question": RENT, "in": ["lease.pdf"]}, 422, "in: Extra"),
        ("/ask", {"question": RENT, "follows": "a0"}, 404, "'a0'"),
        ("/ask", {"question": RENT, "within": ["\ud800"]}, 422, "within"),
        ("/ask", {"question": RENT, "\ud800": 1}, 422, "unicode"),
        ("/ask/stream", {"question": RENT, "within": ["none*"]}, 404, "none*"),
        ("/search", {"question": RENT, "k": 0}, 422, "k:"),
        ("/search", '{"question": ', 400, "not JSON"),
        ("/search", "[" * 100_000, 400, "pars"),
        ("/check/pairs", {"pairs": [{"claim": "A fee is due.", "evidence": ["\ud800"]}]}, 422, "evidence"),
        ("/ingest", {"paths": ["contracts"]}, 422, "files"),
        ("/export", {"format": "doc"}, 422, "'doc'"),
        ("/export", {"format": "csv", "ids": []}, 422, "ids"),
        ("/export", {"format": "csv", "password": "\ud800"}, 422, "password"),
    ],
    ids=lambda value: str(value)[:40].encode("ascii", "replace").decode(),
)
def test_bad_input_is_refused_with_its_cause(client, path, body, status, cause):
    content = body if isinstance(body, str) else json.dumps(body)
    refused = client.post(path, content=content, headers={"Content-Type": "application/json"})
    assert refused.status_code == status and cause.lower() in refused.json()["detail"].lower()


def test_json_sent_as_a_form_is_told_its_type(client):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "application/json" in client.post("/ask", content='{"question": "Why?"}', headers=headers).json()["detail"]


def test_only_an_upload_may_be_larger_than_a_json_body(client):
    assert client.post("/check", json={"text": "x" * JSON_BYTES}).status_code == 413
    refused = client.post("/check/file", files={"file": ("scan.pdf", bytes(JSON_BYTES + 1))})
    assert refused.status_code == 422 and "scan.pdf" in refused.json()["detail"]


def test_a_full_queue_gets_429_and_holds_up_no_other_work(client, folder):
    def upload(number):
        return client.post("/ingest", files={"files": (f"queued-{number}.xyz", b"x")})

    with ThreadPoolExecutor(9) as threads:
        with Library(folder).store.writing(print):
            uploads = [threads.submit(upload, number) for number in range(9)]
            refused = next(as_completed(uploads)).result()
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
            assert client.post("/search", json={"question": RENT}).status_code == 200
        assert sorted(sent.result().status_code for sent in uploads) == [200] * 8 + [429]
    assert upload(9).status_code == 200


def test_sixteen_clients_get_their_own_answers_during_an_ingest(client):
    answered, statuses = threading.Event(), []

    def keep_ingesting():
        while not answered.is_set():
            text = "\n\n".join(f"Crate {n} of batch {len(statuses)} weighs {n + 7} kg." for n in range(60))
            statuses.append(client.post("/ingest", files={"files": ("crates.txt", text)}).json()[0]["status"])

    def ask(number):
        question = list(FACTS)[number % 4]
        response = client.post("/ask/stream" if number < 8 else "/ask", json={"question": question, "mode": "quote"})
        return question, events_of(response)[-1][1] if number < 8 else response.json()

    with ThreadPoolExecutor(17) as threads:
        ingesting = threads.submit(keep_ingesting)
        try:
            answers = list(threads.map(ask, range(16)))
        finally:
            answered.set()
        ingesting.result()
    assert statuses[0] == "added" and set(statuses[1:]) <= {"updated"}
    assert len({answer["id"] for _, answer in answers}) == 16
    for question, answer in answers:
        assert (answer["question"], answer["status"]) == (question, "answered"), answer["reason"]
        assert FACTS[question] in answer["text"]


def test_schemathesis_finds_no_fault(served, tmp_path):
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    command += [f"{served.url}/api/openapi.json", "--header", f"Authorization: Bearer {served.token}"]
    command += ["--seed", "1", "--max-examples", "6", "--phases", "fuzzing", "--request-timeout", "300"]
    # A schema cannot say that a question needs words in it, or that a file must be readable.
    command += ["--exclude-checks", "positive_data_acceptance", "--suppress-health-check", "all"]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "Tested: 12" in ran.stdout
