"""Whatever a verdict or a table depends on is noticed, and a passing fault is never kept."""

import contextlib
import json
import shutil
import threading
import time

import psutil
import pytest
from support import critpt
from support.project import LEADERBOARD, SOLVER_RULES

from physassay.grading import Grader, Limits

PROBLEM = "problems/pendulum/problem.yaml"
NEAR = """\
from pathlib import Path

def compare(answer, gold, parameters):
    {first}
    limit = float((Path(__file__).parent / {limit!r}).read_text())
    return not isinstance(answer, list) and abs(answer / gold - 1) < limit
"""


def compare_by(project, limit="limit.txt", first="pass"):
    (project / "problems/pendulum/near.py").write_text(NEAR.format(limit=limit, first=first))
    (project / "problems/pendulum" / limit).write_text("1e-4")
    project.edit(PROBLEM, "quantity: period, rtol: 1e-6", "quantity: period, comparison: near.py")
    project.edit(PROBLEM, "comparison: near.py", "comparison: near.py, rtol: 1e-6")


def import_answer(project, entry, factor=1, **more):
    gold = project.certificate()["variants"]["public-0"]["parts"]["challenge"]["gold"][1]
    row = {"id": "pendulum/public-0/challenge", "answer": float(gold) * factor, **more}
    (project / "a.jsonl").write_text(json.dumps(row))
    return project.assay("import", "answers", "a.jsonl", "--entry", entry, ok=None)


@pytest.mark.parametrize(
    "limit", ["limit.txt", pytest.param("../limit.txt", marks=pytest.mark.slow)]
)
def test_a_verdict_follows_the_data_that_its_comparison_reads(project, limit):
    compare_by(project, limit)
    import_answer(project, "near", 1.00005)
    done = project.make()
    assert ("limit.txt, which is not in its family's folder" in done.err) == (".." in limit)
    assert project.row("near")["correct"] == "1"
    (project / "problems/pendulum" / limit).write_text("1e-6")
    project.make()
    assert project.row("near")["correct"] == "0"


def test_imported_answers_lapse_with_their_attachments(project):
    notes = project / "problems/pendulum/notes.txt"
    notes.write_text("The rod is rigid.")
    project.edit(PROBLEM, "parts:", "attachments: [notes.txt]\nparts:")
    project.assay("export", "statements", "s.jsonl")
    sample = json.loads((project / "s.jsonl").read_text().splitlines()[0])
    version = sample["metadata"]["statement_version"]
    assert import_answer(project, "early", statement_version=version).status == 0
    notes.write_text("The rod is a spring.")
    assert "has changed since" in import_answer(project, "late", statement_version=version).error
    import_answer(project, "late")
    assert "1 imported answers are left out" in project.make().err
    assert [row["entry"] for row in project.table(control="false")] == ["late"]


@pytest.mark.slow
def test_answers_that_arrive_while_a_run_grades_reach_the_next_table(project, tmp_path):
    grading, go = tmp_path / "grading", tmp_path / "go"
    hold = f"while answer == 77 and not Path({str(go)!r}).exists(): Path({str(grading)!r}).touch()"
    compare_by(project, first=hold + "; __import__('time').sleep(0.1)")
    import_answer(project, "early", answer=77)
    command = ["snakemake", "--cores", "1", LEADERBOARD]
    with project.start(*command) as first:
        try:
            while not grading.exists():
                assert first.poll() is None
                time.sleep(0.1)
            import_answer(project, "late")
            assert "Lock" in project.make(ok=False).text
        finally:
            go.touch()
    assert first.returncode == 0
    project.make()
    assert project.row("late")["correct"] == "1"


def test_a_paused_machine_costs_an_answer_nothing():
    answer = "def answer(x):\n    import time\n    time.sleep(0.6)\n    return x"

    def pause(processes):
        for process in processes:
            process.suspend()
        time.sleep(Limits(1).wall_seconds + 0.5)
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()

    others = set(psutil.Process().children(recursive=True))
    with Grader(Limits(cpu_seconds=1)) as grader:
        question = grader.question("def answer(x):\n    return x", "function", tests=[[2]])
        ours = lambda: set(psutil.Process().children(recursive=True)) - others  # noqa: E731
        timer = threading.Timer(0.3, lambda: pause(ours()))
        timer.start()
        assert grader.grade(answer, question).outcome == "correct"
        timer.join()


@pytest.mark.slow
def test_a_wall_clock_timeout_is_not_kept(project, tmp_path):
    stall = tmp_path / "stall"
    stall.touch()
    project.env["PHYSASSAY_SANDBOX"] = "off"  # so that the answer can see the file
    project.configure(grading={"cpu_seconds": 1}, problems=["critpt-disc"])
    critpt.write(tmp_path, "disc", critpt.problem("Find the moment of a disc.", "r**2 / 2"))
    project.assay("import", "critpt", tmp_path / "json")
    code = f"import os, time\ndef answer(r):\n    time.sleep(99 * os.path.exists({str(stall)!r}))\n"
    reply = f"```python\n{code}    return r**2 / 2\n```"
    import_answer(project, "slow", id="critpt-disc/private-0/challenge", answer=reply)
    assert "wall-clock" in project.make().err
    assert project.row("slow", split="private")["timeout"] == "1"
    stall.unlink()
    project.make()
    assert project.row("slow", split="private")["correct"] == "1"
    assert project.make().rules == []


@pytest.mark.bubblewrap
@pytest.mark.slow
def test_a_read_only_private_folder_gives_the_tables_and_pays_for_nothing(project, provider):
    project.configure(models=["openai/fake"], runs=1)
    project.make()
    table, paid = (project / LEADERBOARD).read_bytes(), len(provider.requests)
    for name in ("results", "private/scratch"):
        shutil.rmtree(project / name)
    for certificate in (project / "private/gold").glob("*/certificate.*"):
        certificate.unlink()  # as after an upgrade
    private = project / "private"
    locked = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", private, private, "snakemake", "-c2"]
    assert not SOLVER_RULES & set(project.run(*locked, LEADERBOARD).rules)
    assert (project / LEADERBOARD).read_bytes() == table
    assert project.run(*locked, LEADERBOARD).rules == []
    assert "is read-only" in project.run(*locked, LEADERBOARD, "-C", "runs=2", ok=False).error
    assert len(provider.requests) == paid


def logs(project, done):
    folders = (project / "results/logs", project / ".snakemake/log")
    return done.text + "".join(p.read_text() for top in folders for p in top.rglob("*.log"))


def test_what_a_comparison_prints_about_a_private_point_reaches_no_log(project):
    (project / "private/seed").write_text("5a" * 32)
    compare_by(project, first="print('seen', float(gold), flush=True)")
    printed = logs(project, project.make("variants=1"))
    for name, variant in project.certificate()["variants"].items():
        gold = variant["parts"]["challenge"]["gold"][1]
        assert (gold[:9] in printed) == (name == "public-0")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("draw.py", "def draw(rng):\n    return {'length': -9.4321}"),
        ("draw.py", "import os\ndef draw(rng):\n    os.system('echo 9.4321'); exit(str(9.4321))"),
        ("statement.md", r"\VAR{length} \VAR{amplitude} \VAR{{}[(94321 / 10000) | string]}"),
    ],
    ids=["domain", "print", "statement"],
)
def test_what_a_private_family_raises_reaches_no_log(project, file, text):
    (project / "private/seed").write_text("5a" * 32)
    project.add_pendulum("secret", under="private/problems")
    project.edit("private/problems/secret/problem.yaml", ", draw: {min: 0.5,", ", draw: {min: 0.6,")
    if file == "draw.py":
        spec = ", draw: {min: 0.6, max: 9, step: 0.001}"
        project.edit("private/problems/secret/problem.yaml", spec, "")
    (project / "private/problems/secret" / file).write_text(text)
    done = project.make("problems=secret", target="results/work/statements.jsonl", ok=False)
    assert "private/problems/secret" in done.error
    assert "9.4321" not in logs(project, done)
    (report,) = (project / "private/scratch").glob("failure-*")
    assert "9.4321" in report.read_text()


@pytest.mark.slow
def test_new_gold_and_new_runs_in_one_step_are_both_in_the_table(project, provider):
    project.make("models=openai/fake", "runs=1", "steps=1")
    project.newest("certificate").unlink()
    project.make("models=openai/fake", "runs=2", "steps=1")
    assert project.row("openai/fake")["attempts"] == "4"
