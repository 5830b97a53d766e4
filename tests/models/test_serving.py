"""Entries that start a model server of their own."""

import json
import os
import socket
import sys

import pytest
from support.project import REPOSITORY, Project

SERVER = """\
import sys, time
sys.path.insert(0, sys.argv[2])
from support import provider
time.sleep(1)
open("served", "a").write(sys.argv[1] + "\\n")
server = provider._Server(("127.0.0.1", int(sys.argv[1])), provider._Handler)
provider._Handler.do_GET = lambda self: self._send(200, {})
server.provider = provider.Provider()
server.serve_forever()
"""


@pytest.mark.slow
def test_the_server_is_started_queried_and_stopped_only_when_needed(project):
    serve = [sys.executable, "-c", SERVER, "{port}", str(REPOSITORY / "tests")]
    project.configure(
        entries={"local": {"model": "openai/local", "serve": serve}}, models=["local"]
    )
    project.make()
    assert project.row("local")["correct"] == "4"
    (port,) = (project / "served").read_text().split()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(port)))
    project.make("runs=1")
    assert (project / "served").read_text().split() == [port]


@pytest.mark.slow
def test_a_server_that_dies_is_reported_with_its_last_words(project):
    serve = [sys.executable, "-c", "raise SystemExit('no weights at {port}')"]
    project.configure(
        entries={"local": {"model": "openai/local", "serve": serve}}, models=["local"]
    )
    message = project.make(ok=False).error
    assert "its serve command ended (no weights at" in message
    assert "private/scratch/serve/local.log" in message


@pytest.mark.local_model
def test_a_real_model_runs_the_whole_workflow(tmp_path):
    project = Project(tmp_path)
    project.assay("init", ".")
    serve = ["llama-server", "-m", os.environ["PHYSASSAY_TEST_MODEL"], "--jinja", "-c", "4096"]
    serve += ["--host", "127.0.0.1", "--port", "{port}", "-t", "1", "-np", "1"]
    entry = {"model": "openai/smol", "serve": serve, "max_tokens": 60, "temperature": 0}
    project.configure(entries={"smol": entry}, providers={"openai": {"connections": 1}})
    project.make("models=smol", "runs=1", "variants=1", "problems=pi-series,open-asep,modular-ode")
    row, attempts = project.row("smol"), project.table("attempts", entry="smol")
    print({name: value for name, value in row.items() if value not in ("", "0")})
    assert len(attempts) == int(row["families"]) >= 3
    assert (row["provider_error"], row["complete"], row["cost_usd"]) == ("0", "true", "")
    assert all(int(a["input_tokens"]) > 200 and int(a["output_tokens"]) > 0 for a in attempts)
    (segment,) = (project / "private/responses").glob("openai_smol*/*.jsonl")
    replies = [json.loads(line)["message"]["content"] for line in segment.read_text().splitlines()]
    assert any(" the " in reply for reply in replies)
