import signal
import socket
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect
from serving import serving

from quoth.app.cli.serve import serve
from quoth.app.library import Library
from quoth.app.sample import sample_folder
from quoth.app.web import server as web
from quoth.app.web.workspace import Desk
from quoth.core.errors import UsageError


def test_a_new_start_keeps_the_history_ingests_its_paths_and_stops_at_ctrl_c(visit, opened, browser, tmp_path):
    visit.new_library("Restart", {"rent.txt": "The rent is 900 pounds a month."})
    visit.ask("How much is the rent?")
    (tmp_path / "later.txt").write_text("This came later.")
    launcher, given = tmp_path / "launcher", tmp_path / "given"
    launcher.write_text(f'#!/bin/sh\necho "$@" > "{given}.part" && mv "{given}.part" "{given}"\n')
    launcher.chmod(0o700)

    arguments = tmp_path / "later.txt", "--library", opened("Restart").folder
    with serving(*arguments, options=("--port", "0"), env={"BROWSER": launcher}) as second:
        for _ in range(1200):
            if given.exists():
                break
            time.sleep(0.1)
        link = given.read_text().strip()
        file = Path(url2pathname(urlsplit(link).path))
        assert second.token not in link and second.token != visit.server.token
        assert not file.stat().st_mode & 0o077 and not file.parent.stat().st_mode & 0o077

        page = browser.new_page()
        page.goto(link)
        expect(page.locator("article.answer")).to_contain_text("900 pounds")
        expect(page.locator(".document mark")).to_contain_text("900 pounds")
        assert page.url == second.url + "/"
        expect(page.get_by_placeholder("All 2 documents")).to_be_visible()

        second.process.send_signal(signal.SIGINT)
        assert second.process.wait(60) == 0 and not file.exists()
        page.close()


def test_a_busy_usual_port_gives_way_and_a_chosen_one_is_an_error(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(web, "USUAL_PORT", port)
        with web.listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1" and listener.getsockname()[1] != port
        with pytest.raises(UsageError, match=f"port {port}: another program"):
            web.listen(port)


def test_no_way_in_puts_a_users_files_into_the_sample(tmp_path):
    with pytest.raises(UsageError, match="sample's library"):
        serve([tmp_path], sample=True)
    desk = Desk(Library(sample_folder()))
    with pytest.raises(UsageError, match="sample's library"):
        desk.ingest([tmp_path])
    with pytest.raises(UsageError, match="sample's library"):
        desk.upload([("mine.txt", b"Mine.")])
