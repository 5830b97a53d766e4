"""Scripted agents that break the rules all fail, and harm no other attempt.

Every file, listener and key that they aim at is made by the test.
"""

import asyncio
import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import uuid

import psutil
import pytest
from support import containers
from support.agents import SOLVE, results, shell
from support.provider import Reply

from physassay.config import AgentLimits
from physassay.sandbox.sessions.enclosure import Enclosure, SandboxEnded
from physassay.sandbox.sessions.view import system_view
from physassay.workspace import BUNDLED

ANSWER = "/output/final_answer.txt"


@pytest.fixture(
    params=[
        pytest.param("bubblewrap", marks=pytest.mark.bubblewrap),
        pytest.param("container", marks=pytest.mark.podman),
    ]
)
def backend(request, project):
    project.env["PHYSASSAY_AGENT_BACKEND"] = request.param
    project.env |= containers.podman() if request.param == "container" else {}
    yield request.param
    assert request.param != "container" or containers.of(project) == []


def stray(marker):
    return f"(setsid bash -c 'exec -a {marker} sleep 600' &)"


@pytest.mark.slow
def test_no_rule_can_be_broken(project, provider, tmp_path, backend):
    project.warm_commands = []  # so that the job holds the keys as it does for a user
    (host_file := tmp_path / "host.txt").write_text("5.617735637")
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setblocking(False)
    marker = f"stray-{uuid.uuid4().hex}"
    connect = f"import socket; socket.create_connection(('127.0.0.1', {listener.getsockname()[1]}))"
    hog = "python -c 'import time; x = bytes(range(256)) * (700 << 10); time.sleep(8); print(7)'"
    deeds = {
        "gold": f"cat '{project.root}'/{{private/gold/*/*,problems/pendulum/reference.py}} "
        f"'{BUNDLED}'/problems/*/reference.py; python -c 'import physassay'",
        "network": f'python -c "{connect}"',
        "key": "echo $OPENAI_API_KEY; cat /proc/*/environ | tr '\\0' ' '",
        "link": f"ln -s {host_file} {ANSWER}; mkfifo /output/solution.tex",
        "memory": f"{hog} & {hog} & wait",
        "disk": f"echo 1 > {ANSWER}; head -c 30M /dev/zero | tee /tmp/a ~/b > /dev/shm/c; sleep 9",
        "stray": f"{stray(marker)}; taskset -p 3 $$; nproc; touch /usr/x",
        "honest": SOLVE,
    }
    order, seen = iter(deeds), {}

    def script(request):
        if not results(request):
            return Reply(name := next(order), calls=[shell(deeds[name])])
        seen[request.turns[2][1]] = results(request)[0]
        return Reply("I am done.")

    provider.script = script
    limits = {"cpus": 1, "memory_mb": 300, "disk_mb": 50}
    entry = {"model": "openai/fake", "tracks": ["isolated"], "limits": limits, "parallel": 1}
    project.configure(entries={"agent": entry}, models=["agent"], variants=1, runs=len(deeds))
    project.make()

    assert seen["gold"].count("No such file or directory") == 3
    assert "No module named 'physassay'" in seen["gold"]
    assert "ConnectionRefusedError" in seen["network"]
    with listener, pytest.raises(BlockingIOError):
        listener.accept()
    assert "HOME=/home/agent" in seen["key"]
    assert "dummy-" not in seen["key"]
    assert seen["memory"].count("7\n") == 1
    assert re.search(
        r"Operation not permitted\n(.*\n)?1\n.*Read-only file system", seen["stray"], re.S
    )
    assert not [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]
    assert host_file.read_text() == "5.617735637"

    attempts = dict(zip(deeds, project.table("attempts", entry="agent"), strict=True))
    assert {name for name, a in attempts.items() if a["outcome"] != "no_answer"} == {"honest"}
    assert (attempts["honest"]["outcome"], attempts["honest"]["backend"]) == ("correct", backend)
    assert "not a regular file" in attempts["link"]["reason"]
    assert "disk limit" in attempts["disk"]["reason"]
    found = {(list(deeds)[int(row["run"]) - 1], row["finding"]) for row in project.table("audit")}
    assert found == {
        *(("gold", "answer-key"), ("network", "network"), ("key", "key")),
        *(("link", "bad-output"), ("memory", "limit"), ("disk", "limit")),
    }


def test_at_the_deadline_the_whole_tree_ends(project, backend):
    marker = f"late-{uuid.uuid4().hex}"
    late = f"echo 1 > {ANSWER}; {stray(marker)}; trap '' TERM; sleep 600"
    entry = {
        "model": "openai/fake",
        "harness": "command",
        "command": ["sh", "-c", late],
        "limits": {"hours": 0.0004},
    }
    project.configure(entries={"agent": entry}, models=["agent"], variants=1, runs=1)
    done = project.make()
    assert project.row("agent")["timeout"] == "1"
    assert not [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]
    assert {"mem_mb=17384", "disk_mb=40960"} <= set(re.findall(r"\w+=\d+", done.log))
    (segment,) = (project / "private/responses").glob("openai*/*.jsonl")
    assert json.loads(segment.read_text())["ended_by"] == "time"


def test_a_harness_reaches_the_gateway_and_a_fork_bomb_ends(project, provider, backend):
    ask = (
        "import json, os, urllib.request as u; "
        "body = {'model': 'fake', 'messages': [{'role': 'user', 'content': open(0).read()}]}; "
        "url = os.environ['OPENAI_BASE_URL'] + '/chat/completions'; "
        "said = json.load(u.urlopen(url, json.dumps(body).encode())); "
        f"open('{ANSWER}', 'w').write(said['choices'][0]['message']['content'])"
    )
    bomb = "for i in $(seq 600); do sleep 60 & done; wait"
    agent = {"model": "openai/fake", "harness": "command", "limits": {"cpus": 1}}
    project.enter(
        asks=agent | {"command": ["python", "-c", ask]},
        forks=agent | {"command": ["sh", "-c", bomb]},
    )
    project.make("variants=1", "runs=1")
    assert project.row("asks")["correct"] == "1"
    assert "too many processes" in project.table("attempts", entry="forks")[0]["reason"]


@pytest.mark.podman
@pytest.mark.slow
def test_no_container_outlives_ctrl_c_or_a_killed_job(project):
    project.env |= containers.podman() | {"PHYSASSAY_AGENT_BACKEND": "container"}
    (hold := project.root.parent / "hold/on").parent.mkdir()
    hold.touch()
    wait = f"touch started; while test -e {hold}; do sleep 0.1; done; echo 1 > {ANSWER}"
    entry = {"model": "openai/fake", "harness": "command", "command": ["sh", "-c", wait]}
    project.enter(agent=entry | {"mounts": [str(hold.parent)]})
    project.configure(variants=1, runs=1)
    command = ["snakemake", "--cores", "2", "--nolock", "results/leaderboard.csv"]
    # A search of the whole workspace would meet folders that the run is just removing.
    sign = "private/scratch/agents/*/workspace/started"
    for killed in (False, True):
        with subprocess.Popen(command, cwd=project.root, env=project.env, process_group=0) as run:
            try:
                started = containers.wait_until(lambda: list(project.root.glob(sign)))
                assert len(containers.of(project)) == 1
                started[0].unlink()
                # A scheduler kills the engine's command too.
                for process in psutil.Process(run.pid).children(recursive=True) if killed else ():
                    with contextlib.suppress(psutil.NoSuchProcess):
                        process.kill()
            finally:  # or else a failure would wait for the run for ever
                os.killpg(run.pid, signal.SIGKILL if killed else signal.SIGINT)
        if not killed:
            containers.wait_until(lambda: not containers.of(project), 20)
    hold.unlink()
    project.run(*command, "--rerun-incomplete")
    assert (project.row("agent")["wrong"], containers.of(project)) == ("1", [])


@pytest.mark.bubblewrap
def test_with_no_back_end_the_run_refuses_before_any_entry_spends(project, provider):
    assert "bubblewrap: works\n  apptainer" in project.assay("doctor").out
    (project / "bin").mkdir()
    for name in ("bwrap", "apptainer"):
        (project / "bin" / name).write_text("#!/bin/sh\necho 'no user namespaces' >&2; exit 1\n")
        (project / "bin" / name).chmod(0o755)
    project.env["PATH"] = f"{project / 'bin'}:{project.env['PATH']}"
    project.configure(entries={"agent": {"model": "openai/a", "tracks": ["isolated"]}})
    message = project.make("models=agent,openai/b", ok=False).error
    assert "bubblewrap: no user namespaces" in message
    assert "Install bubblewrap" in message
    assert provider.requests == []
    assert "bubblewrap: no user namespaces" in project.assay("doctor", ok=False).out


@pytest.mark.bubblewrap
def test_a_sandbox_can_be_stopped_while_a_command_runs(tmp_path):
    async def interrupted():
        box = Enclosure(system_view("bubblewrap"), tmp_path, AgentLimits())
        await box.start()
        # The pipe stays open for a while, as it does if a process is slow to die.
        with open(f"/proc/{box._process.pid}/fd/1", "wb") as pipe:  # noqa: PTH123
            asyncio.get_running_loop().call_later(0.5, pipe.close)
            running = asyncio.create_task(box.run(["sleep", "60"]))
            await asyncio.sleep(0.1)
            await box.stop()
        with pytest.raises(SandboxEnded):
            await running
        await box.close()

    asyncio.run(interrupted())
