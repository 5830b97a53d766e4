"""What a person sees of a run."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import time

import pytest
from support.project import LEADERBOARD

REFERENCE = "problems/pendulum/reference.py"


@pytest.mark.slow
def test_a_talkative_solver_cannot_flood_the_output_and_verbose_shows_all(project):
    talk = "    print(*range(1000, 1100), sep='\\n')\n    frequency ="
    project.edit(REFERENCE, "    frequency =", talk)
    done = project.make()
    assert len(done.text.splitlines()) < 100
    assert re.search(r"Solving: done.*Grading: done.*Tables: done", done.err, re.DOTALL)
    assert "The leaderboard is results/leaderboard.csv" in done.out
    (log,) = sorted((project / "results/logs/reference").iterdir(), key=os.path.getmtime)[-1:]
    assert len(log.read_text().splitlines()) == 400
    assert "rule reference:" in done.log
    loud = project.run("snakemake", "-c2", "gold", "--verbose", "--forcerun", "reference")
    assert (loud.err.count("1099\n"), "rule reference:" in loud.err) == (4, True)


def test_a_failure_ends_with_its_own_message(project):
    project.edit(REFERENCE, "    frequency =", "    raise ValueError('no root')\n    frequency =")
    done = project.make(ok=False)
    assert re.match(r"error: .*reference.py:7: ValueError.*no root", done.err.splitlines()[-1])
    assert "Error in rule" not in done.text
    assert "Error in rule reference" in done.log


def test_a_failure_of_a_users_own_rule_keeps_snakemakes_account(project):
    with (project / "Snakefile").open("a") as stream:
        stream.write('\nrule mine:\n    output: "x"\n    shell: "exit 3"\n')
    assert "Error in rule mine" in project.make(target="x", ok=False).err


def test_a_terminal_shows_each_stage_and_the_spending(project, provider):
    project.configure(entries={"m": {"model": "openai/m", "prices": {"input": 0, "output": 1000}}})
    ours, theirs = pty.openpty()
    command = ["snakemake", "-c2", LEADERBOARD, "--config", "models=m"]
    project.env |= {"COLUMNS": "160", "TERM": "xterm"}
    screen = b""
    with project.start(*command, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while chunk := os.read(ours, 1 << 16):
                screen += chunk
    os.close(ours)
    text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", screen.decode())
    assert re.search(r"Grading +━+ 1/1", text)
    assert re.search(r" m +━+ 4/4 +0 failed, \$0.32 so far, 0:00:00 left \(8 calls\)", text)
    assert text.rindex("Grading") < text.rindex("100.0%") < text.rindex("results/leaderboard.csv")


@pytest.mark.parametrize("flag", ["--quiet", pytest.param("-p", marks=pytest.mark.slow)])
def test_a_failure_is_last_under_snakemakes_own_display_too(project, flag):
    project.edit(REFERENCE, "    frequency =", "    raise ValueError('no root')\n    frequency =")
    done = project.run("snakemake", "-c2", "gold", flag, ok=False)
    assert "no root" in done.err.splitlines()[-1]
    assert "Solving" not in done.err


def test_a_stopped_run_says_how_to_go_on(project):
    stop = "    __import__('pathlib').Path(%r).touch(); __import__('time').sleep(60)\n"
    project.edit(REFERENCE, "    frequency =", stop % str(project / "begun") + "    frequency =")
    with subprocess.Popen(
        ["snakemake", "-c2", "gold"],
        cwd=project.root,
        env=project.env,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        while not (project / "begun").exists() and run.poll() is None:
            time.sleep(0.1)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate(timeout=50)[1]
    assert "run it again to go on" in said.splitlines()[-1], said
    assert "Cannot restore" not in said
