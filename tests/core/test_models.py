import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest
from loopback import on_loopback

from quoth.core import models
from quoth.core.errors import ModelError
from quoth.core.settings import load_settings


def test_a_model_for_another_job_is_refused_rather_than_given_random_weights():
    with pytest.raises(ModelError, match="not trained for this job"):
        models.load(load_settings().embedder, "AutoModelForSequenceClassification", "cpu")


def test_an_interrupted_download_does_not_count_as_a_model(tmp_path):
    (tmp_path / "config.json").touch()
    (tmp_path / "model-00001-of-00002.safetensors").touch()
    assert not models._is_whole(tmp_path)
    (tmp_path / "model-00002-of-00002.safetensors").touch()
    assert models._is_whole(tmp_path)


class Hub(BaseHTTPRequestHandler):
    """Serves a model whose only file is an empty config."""

    def do_GET(self):
        files = [{"type": "file", "path": "config.json", "size": 2, "oid": "b" * 40}]
        about = files if "/tree/" in self.path else {"id": "some/model", "sha": "a" * 40}
        body = json.dumps(about if self.path.startswith("/api/") else {}).encode()
        self.send_response(200)
        for name, value in {"Content-Length": len(body), "ETag": "b" * 40, "X-Repo-Commit": "a" * 40}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET


@pytest.mark.parametrize("setting", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_a_time_limit_that_stands_for_never_does_not_stop_a_download(setting, tmp_path):
    code = "from quoth.core import models; print((models.fetch('some/model') / 'config.json').read_text())"
    with on_loopback(Hub) as url:
        variables = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        variables |= {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path), setting: "9" * 9}
        done = subprocess.run([sys.executable, "-P", "-c", code], env=variables, capture_output=True, text=True)
    assert done.stdout == "{}\n", done.stderr
