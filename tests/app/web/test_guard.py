import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

ROUTES = [
    ("GET", "/"),
    ("GET", "/documents"),
    ("GET", "/favicon.png"),
    ("GET", "/static/js/any.js"),
    ("GET", "/media/any.png"),
    ("GET", "/_stcore/health"),
    ("GET", "/_stcore/metrics"),
    ("POST", "/_stcore/agent/interact"),
    ("PUT", "/_stcore/upload_file/a/b"),
    ("POST", "/download"),
    ("POST", "/upload"),
    ("OPTIONS", "/download"),
    ("GET", "/api/openapi.json"),
]


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=120) as opened:
        yield opened


def refusals(server):
    """Headers that must not get in, with the status that each gets."""
    port = httpx.URL(server.url).port
    return [
        ({}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": f"Bearer {server.token[:-1]}"}, 401),
        ({"Authorization": f"Basic {server.token}"}, 401),
        ({"Cookie": f"quoth-{port + 1}={server.token}"}, 401),
        (server.headers | {"Origin": "http://other.invalid"}, 403),
        (server.headers | {"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        (server.headers | {"Origin": "null"}, 403),
        (server.headers | {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
    ]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_needs_the_token_the_host_and_the_origin(server, client, method, path):
    port = client.base_url.port
    hosts = [(server.headers | {"Host": host}, 403) for host in (f"other.invalid:{port}", "127.0.0.1")]
    for headers, status in [*refusals(server), *hosts]:
        reply = client.request(method, path, headers={name: value.strip() for name, value in headers.items()})
        assert reply.status_code == status, headers
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_the_websocket_is_guarded_too(server):
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    with connect(
        address, additional_headers=server.headers | {"Origin": server.url}, proxy=None, open_timeout=120
    ) as socket:
        assert socket.response.status_code == 101
    for headers, _ in refusals(server):
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, additional_headers=headers, proxy=None, open_timeout=120)


@pytest.mark.parametrize(("path", "landing"), [("/", "/"), ("/review", "/review"), ("//a.invalid/", "/a.invalid/")])
def test_the_token_is_traded_for_a_cookie_on_this_host(server, path, landing):
    reply = httpx.get(f"{server.url}{path}?token={server.token}", trust_env=False, timeout=120)
    assert (reply.status_code, reply.headers["Location"]) == (303, landing)
    name, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert name == f"quoth-{reply.url.port}={server.token}" and {"HttpOnly", "SameSite=lax"} <= set(attributes)


def test_a_wrong_token_in_any_alphabet_sets_no_cookie(client):
    reply = client.get("/", params={"token": "é😀"})
    assert reply.status_code == 401 and "Set-Cookie" not in reply.headers


def test_a_browser_without_the_token_is_told_what_it_needs(server, browser):
    page = browser.new_page()
    assert page.goto(server.url).status == 401
    expect(page.locator("body")).to_contain_text("the link that `quoth serve` printed")
    page.close()


def test_the_token_leaves_the_address_bar_and_scripts_cannot_read_it(visit):
    assert visit.server.token not in visit.page.url + visit.page.evaluate("document.cookie")


def test_streamlits_files_and_variables_loosen_nothing(server, client, visit):
    assert client.get("/_stcore/health", headers=server.headers).text == "ok"
    assert "Access-Control-Allow-Origin" not in client.get("/_stcore/health", headers=server.headers).headers
    assert not client.post("/_stcore/agent/interact", json={}, headers=server.headers).is_success
    assert client.get("/_stcore/host-config", headers=server.headers).json()["allowedOrigins"] == []
    visit.new_library("Opened after the secrets file")


def test_a_download_needs_a_known_library_and_never_takes_no_answers_for_all(server, client, home, tmp_path):
    def status(**changes):
        wanted = {"library": str(home / "quoth" / "sample"), "format": "json", "ids": ["a0"]} | changes
        reply = client.post("/download", json=wanted, headers=server.headers)
        return reply.status_code, reply.text

    assert status() == (400, "No saved answer has the id 'a0'. `quoth answers` lists them.")
    assert status(ids=[])[0] == status(format="exe")[0] == 400
    assert status(library=str(tmp_path / "new"))[0] == 400 and not (tmp_path / "new").exists()


def test_an_upload_goes_neither_into_the_sample_nor_into_a_new_folder(server, client, home, tmp_path):
    for folder, cause in ((home / "quoth" / "sample", "never go into the sample"), (tmp_path / "new", "No library")):
        fields = {"library": str(folder), "name": "a.txt"}
        reply = client.post("/upload", data=fields, files={"file": b"Mine."}, headers=server.headers)
        assert reply.status_code == 400 and cause in reply.text
    assert not (tmp_path / "new").exists()
