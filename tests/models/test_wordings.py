"""Other wordings of the same challenge. No source file knows the name french."""

import json
import re
import tomllib

import pytest
from support.project import SOLVER_RULES, terse_wording
from support.provider import physics

from physassay.api import Benchmark
from physassay.errors import AssayError

TERSE = terse_wording("Find the period, exactly.")
FILE = "problems/pendulum/terse.md"
FRENCH = terse_wording("Find the period. Trouvez la période.")
WORDINGS = "problems/pendulum/wordings"


def add_wording(project, file="french.md", text=FRENCH):
    (project / WORDINGS).mkdir(exist_ok=True)
    (project / WORDINGS / file).write_text(text, encoding="utf-8")


def worse_when_terse(request):
    factor = 1.1 if "exactly" in request.turns[-1][1] else 1
    return f"Final Answer: {factor * physics(request):.9f}"


def test_each_wording_has_its_own_rows_and_the_gap_to_the_full_one(project, provider):
    project.add_pendulum("plain")
    project.configure(models=["openai/gpt-5"], steps=1, variants=1)
    provider.script = worse_when_terse
    project.make()
    before, asked = project.table(), len(provider.requests)
    (project / FILE).write_text(TERSE)
    add_wording(project)
    assert not SOLVER_RULES.intersection(project.make().rules)
    assert (project.table(), len(provider.requests)) == (before, asked)

    refusal = project.make("protocols=terse,frensh", ok=False).error
    assert "`frensh` is no protocol" in refusal
    assert refusal.endswith("Did you mean `french`?")
    assert len(provider.requests) == asked

    project.make("protocols=challenge,terse,french", target="tables")
    assert len(provider.requests) == asked + 4
    assert all("swings" not in request.turns[-1][1] for request in provider.requests[asked:])
    rows = project.table(entry="openai/gpt-5")
    assert [(row["protocol"], row["families"], row["correct"], row["wrong"]) for row in rows] == [
        ("challenge", "2", "4", "0"),
        ("french", "1", "2", "0"),
        ("terse", "1", "0", "2"),
    ]
    assert {(row["level"], row["coverage"]) for row in rows} == {("challenge", "1.0")}
    assert len({row["gold_version"] for row in rows}) == 1
    assert [project.row("control/check", n)["correct"] for n in ("french", "terse")] == ["2", "2"]
    versions = project.table("attempts", family="pendulum", entry="openai/gpt-5")
    assert len({row["wording_version"] for row in versions}) == 3
    gaps = project.table("tables/gaps", entry="openai/gpt-5")
    assert [(gap["gap"], gap["families"], float(gap["difference"])) for gap in gaps] == [
        ("full minus french", "1", 0),
        ("full minus terse", "1", 1),
    ]
    shown = project.assay(
        "transcript", "openai/gpt-5", "pendulum/public-0/challenge", "--protocol", "french"
    )
    assert "Trouvez la période." in shown.out
    history = json.loads(project.assay("history", "pendulum", "--json").out)
    scores = {own["name"]: [s["accuracy"] for s in own["scores"]] for own in history}
    assert scores == {"full": [1], "french": [1], "terse": [0]}
    assert all(own["present"] for own in history)


@pytest.mark.bubblewrap
def test_an_agent_is_given_one_wording_alone(project, provider):
    add_wording(project)
    script = (
        "grep -q swings statement.md || echo Final Answer: 5.617735637 > /output/final_answer.txt"
    )
    agent = {"model": "openai/gpt-5", "harness": "command", "command": ["sh", "-c", script]}
    project.enter(agent=agent)
    project.make("protocols=challenge,french", "variants=1", "runs=1")
    outcomes = {row["protocol"]: row["outcome"] for row in project.table("attempts", entry="agent")}
    assert outcomes == {"challenge": "no_answer", "french": "correct"}


def test_a_blind_solution_and_an_imported_answer_belong_to_their_wording(project):
    (project / FILE).write_text(TERSE)
    (project / "reply.md").write_text("Final Answer: 5.617735637")
    add_wording(project)
    add_wording(project, "hinted.md", terse_wording("Find the period, which is elliptic."))
    for chosen in (["--terse"], ["--wording", "french"]):
        project.assay("attest", "pendulum", "reply.md", "--model", "reader", *chosen)
    rows = [
        {"id": "pendulum/public-0", "answer": "5.617735637", "protocol": name}
        for name in ("challenge", "terse")
    ]
    (project / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    project.assay("import", "answers", "answers.jsonl", "--entry", "me")
    project.make()
    (evidence,) = project.table("evidence")
    assert (evidence["attestation"], evidence["terse"]) == ("", "model-solved")
    assert evidence["wordings"] == "french: model-solved; hinted: written; terse: model-solved"
    assert project.row("me", "terse")["correct"] == "1"

    project.edit(FILE, "exactly", "in seconds")
    assert "1 imported answers are left out" in project.make().text
    (evidence,) = project.table("evidence")
    assert evidence["terse"] == "written"
    assert evidence["wordings"].startswith("french: model-solved")
    assert [row["protocol"] for row in project.table(entry="me")] == ["challenge"]


def test_an_export_in_the_terse_wording_comes_back_in_its_own_row(project):
    refusal = project.assay("export", "statements", "out.jsonl", "--terse", ok=False).error
    assert "No selected family has a wording `terse`" in refusal
    (project / FILE).write_text(TERSE)
    project.add_pendulum("plain")
    project.configure(variants=1)
    project.assay("export", "statements", "out.jsonl", "--terse")
    (sample,) = map(json.loads, (project / "out.jsonl").read_text().splitlines())
    assert sample["id"] == "pendulum/public-0/challenge/terse"
    assert "Find the period, exactly." in sample["input"]
    assert "swings" not in json.dumps(sample)

    (task,) = Benchmark(project.root).tasks(terse=True)
    assert (task.id, task.prompt) == (sample["id"], sample["input"])
    assert [task.reward(f"Final Answer: {value}") for value in ("5.617735637", "6")] == [1, 0]
    assert task.terse
    assert not any(task.terse for task in Benchmark(project.root).tasks())

    add_wording(project)
    project.assay("export", "statements", "french.jsonl", "--wording", "french")
    french = json.loads((project / "french.jsonl").read_text(encoding="utf-8"))
    (task,) = Benchmark(project.root).tasks(wording="french")
    assert task.id == french["id"] == "pendulum/public-0/challenge/french"
    assert (task.prompt, task.wording, task.terse) == (french["input"], "french", False)
    assert "Trouvez la période." in task.prompt

    version = sample["metadata"]["statement_version"]
    rows = [
        {"id": sample["id"], "answer": "5.617735637"},
        {"id": "pendulum/public-0", "answer": "6", "statement_version": version, "run": 2},
        {"id": french["id"], "answer": "6"},
    ]
    (project / "answers.jsonl").write_text(json.dumps(rows[0] | {"protocol": "challenge"}))
    importing = "import", "answers", "answers.jsonl", "--entry", "me"
    assert "Choose from: terse" in project.assay(*importing, ok=False).error
    (project / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    project.assay(*importing)
    project.make()
    found = [(row["protocol"], row["correct"], row["wrong"]) for row in project.table(entry="me")]
    assert found == [("french", "0", "1"), ("terse", "1", "1")]


def test_a_harbor_trial_of_each_wording_comes_back_in_its_own_row(project):
    (project / FILE).write_text(TERSE)
    add_wording(project)
    project.configure(variants=1)
    project.assay("export", "harbor", "out")
    project.assay("export", "harbor", "out", "--terse")
    project.assay("export", "harbor", "out", "--wording", "french")
    for ending, answer in (("", "5.617735637"), ("-terse", "6"), ("-french", "5.617735637")):
        name = f"pendulum-public-0{ending}"
        task, trial = project / "out/tasks" / name, project / "job" / name
        assert ("swings" in (task / "instruction.md").read_text()) != bool(ending)
        (trial / "artifacts/output").mkdir(parents=True)
        (trial / "artifacts/output/final_answer.txt").write_text(f"Final Answer: {answer}")
        named = tomllib.loads((task / "task.toml").read_text())["task"]["name"]
        result = {"id": name, "task_name": named, "agent_info": {"name": "agent"}}
        (trial / "result.json").write_text(json.dumps(result))
    project.assay("import", "harbor-job", "job", "--entry", "me")
    project.make()
    outcomes = {row["protocol"]: row["outcome"] for row in project.table("attempts", entry="me")}
    assert outcomes == {"challenge": "correct", "terse": "wrong", "french": "correct"}


def test_a_release_tells_a_new_terse_wording_from_a_better_model(project, provider):
    (project / FILE).write_text(TERSE)
    project.configure(models=["openai/m"], steps=1, variants=1, protocols=["challenge", "terse"])
    provider.script = worse_when_terse
    project.make()
    project.assay("release", "create", "v1")
    project.edit(FILE, "exactly", "in seconds")
    add_wording(project)
    assert "drifted from the release v1" in project.make().text
    found = json.loads(project.assay("release", "diff", "v1", "--json").out)
    added, change = found["families"]
    assert added["change"] == "french wording added"
    assert (change["change"], change["detail"][:13]) == ("reworded", "terse wording")
    moves = {m["protocol"]: (m["before"], m["after"], m["same_parts"]) for m in found["scores"]}
    assert moves == {"challenge": (1, 1, 1), "terse": (0, 1, 0)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "has no wording `terse`"),
        (TERSE.replace(r"\VAR{length}", "2"), "terse.md: `length` is never printed"),
        (TERSE.replace("## challenge", ""), "terse.md: add a section headed `## challenge`"),
        (TERSE + r"\VAR{mass}", "terse.md:8: 'mass' is undefined"),
    ],
)
def test_a_faulty_terse_wording_is_named(project, text, cause):
    if text:
        (project / FILE).write_text(text)
    assert cause in project.assay("show", "pendulum", "--terse", ok=False).error


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("french.md", FRENCH.replace(r"\VAR{length}", "2"), "`length` is never printed"),
        ("french.md", FRENCH.replace("## setup", ""), "add a section headed `## setup`"),
        ("terse.md", TERSE, "problems/pendulum/terse.md exists too"),
        ("full.md", FRENCH, "`full` is the name of the statement"),
        ("self-carryover.md", FRENCH, "`self-carryover` is the name of a protocol"),
        ("stretch.md", FRENCH, "`stretch` is the name of a part"),
        ("Français.md", FRENCH, "a wording's name takes small letters"),
        ("a,b.md", FRENCH, "a wording's name takes small letters"),
    ],
)
def test_a_faulty_file_in_wordings_is_named(project, file, text, cause):
    (project / FILE).write_text(TERSE)
    add_wording(project, file, text)
    with pytest.raises(AssayError, match=re.escape(f"wordings/{file}: ") + ".*" + re.escape(cause)):
        Benchmark(project.root).tasks(wording="french")


def test_two_wordings_cannot_be_chosen_at_once(project):
    with pytest.raises(AssayError, match="both the terse wording and `french`"):
        Benchmark(project.root).tasks(wording="french", terse=True)


def test_a_wording_is_signed_off_and_searched_for_the_gold(project):
    project.assay("sign", "pendulum", "statement", "--by", "me")
    add_wording(project, text=terse_wording("Montrez que la période est 5.617736."))
    summary = project.check()
    assert summary["signoffs"] == ["statement by me (lapsed)"]
    assert summary["cautions"] == [
        "wordings/french.md: seems to state the gold of `challenge`. Remove it."
    ]


def test_a_wording_is_no_data_but_data_may_lie_beside_it(project, tmp_path):
    def solved():
        project.check()
        ran = (tmp_path / "ran").exists()
        (tmp_path / "ran").unlink(missing_ok=True)
        return ran

    reading = f"""import math, pathlib
here = pathlib.Path(__file__).parent
list(here.iterdir())
[path.read_text() for path in here.glob("wordings/g*.md")]
pathlib.Path({str(tmp_path / "ran")!r}).touch()
"""
    project.edit("problems/pendulum/reference.py", "import math", reading)
    assert solved()
    add_wording(project)
    assert not solved()
    add_wording(project, "gravity.md", "10")
    assert solved()
    add_wording(project, "hinted.md")
    assert not solved()
    add_wording(project, "gravity.md", "9.8")
    assert solved()
    add_wording(project, "german.md")
    assert "wordings/german.md" in project.assay("check", "pendulum", "--sweep", 1, ok=False).err


@pytest.mark.browser
def test_the_report_shows_the_wording_that_was_asked(project, provider, reader):
    (project / FILE).write_text(TERSE)
    add_wording(project)
    project.configure(models=["openai/m"], steps=1, variants=1, runs=1, protocols=["french"])
    project.make(target="results/report/index.html")
    place = "family=pendulum&variant=public-0&part=challenge"
    place += "&entry=openai/m&track=no-tools&protocol=french&run=1"
    full = "The problem"
    french, terse = (f"{full}, in its {name} wording" for name in ("french", "terse"))
    for page, titles in (
        ("family", [full, french, terse]),
        ("dispute", [full, french]),
        ("attempt", [french]),
    ):
        reader.open(project, f"{page}.html#{place}")
        assert [title.text for title in reader.all(".statement > summary")] == titles
    assert "Trouvez la période." in reader.all(".statement")[0].text
