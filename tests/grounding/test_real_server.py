import os
import shutil
import socket
import subprocess
import time

import pytest

from quoth import Library
from quoth.core import models

pytestmark = pytest.mark.skipif(not shutil.which("ollama"), reason="ollama is not on PATH")


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """Ollama on loopback, serving the small writer twice: once with too short a context."""
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    env = os.environ | {"HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    shutil.copytree(models.fetch(os.environ["QUOTH_MODEL"]), home / "weights")
    server = subprocess.Popen(["ollama", "serve"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        for _ in range(100):
            if subprocess.run(["ollama", "list"], env=env, capture_output=True).returncode == 0:
                break
            time.sleep(0.2)
        for name, recipe in {
            "smol:135m": "FROM ./weights",
            "short:135m": "FROM smol:135m\nPARAMETER num_ctx 128",
        }.items():
            (home / "Modelfile").write_text(recipe)
            subprocess.run(["ollama", "create", name], env=env, cwd=home, check=True, capture_output=True)
        yield f"http://{address}/v1"
    finally:
        server.terminate()
        server.wait()


def test_a_served_model_gives_a_checked_answer(sample_library, ollama):
    answer = Library(sample_library.folder, server=ollama, model="smol:135m").ask("How much is the monthly rent?")
    assert (answer.status, answer.reason, answer.trace.models["writer"]) == ("answered", "", "smol:135m")
    assert "3,200" in answer.text and '"claims"' in answer.trace.raw_output[0]


def test_a_prompt_that_the_server_cuts_is_an_error(sample_library, ollama):
    answer = Library(sample_library.folder, server=ollama, model="short:135m").ask("How much is the monthly rent?")
    assert answer.status == "error" and "OLLAMA_CONTEXT_LENGTH" in answer.reason
