"""Bad input gets one message with its file and cause, and ordinary files read like clean ones."""

import json
import re

import pytest
from support.project import Project

PROBLEM = "problems/pendulum/problem.yaml"
SOLVE = ("solve", "pendulum", "--json", "--set", "length=5/2", "--set", "amplitude=pi/3")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("modles=openai/gpt-5", "--config: unknown key `modles`. Did you mean `models`?"),
        ("problems=pendlum", "no family `pendlum` in problems/. Did you mean `pendulum`?"),
    ],
)
def test_the_config_is_checked_before_the_dag_is_built(project, setting, message):
    done = project.make(setting, ok=False)
    assert message in done.error
    assert "Building DAG" not in done.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs: 2\nvarients: 3", "config.yaml:2: unknown key `varients`. Did you mean `variants`?"),
        ("runs: 2\n\nruns: 3", "config.yaml:3: `runs` is already set on line 1"),
        ("runs: 0", "config.yaml:1: `runs` is '0', but it should be greater than 0"),
        ("protocols: [oracle]", "config.yaml:1: `protocols`: `oracle` is no protocol"),
        ("models: gpt-5", "config.yaml:1: `models`|`gpt-5` is not under `entries:`"),
        (
            "entries:\n  a:\n    model: openai/x\n    temprature: 1",
            "config.yaml:4: .*`temperature`?",
        ),
        (
            "entries:\n  a: {model: openai/x, key_variable: sk-abc123}",
            "config.yaml:2: `entries.a.key",
        ),
        ("splits: private", "Run `physassay private init REMOTE`"),
        ("runs: [1\nvariants: 2", "config.yaml:2: not valid YAML"),
        ("- runs", "expected `key: value` lines"),
        pytest.param("a: " + "[" * 50_000, "nested more than 20 deep", id="deep"),
        pytest.param(
            "a0: &a0 [x, x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
            "more than 100000 values",
            id="aliases",
        ),
        pytest.param("#" * (2 << 20), "larger than the limit of 1 MB", id="large"),
    ],
)
def test_a_fault_in_the_config_is_named_with_its_line(project, text, message):
    (project / "config.yaml").write_text(text)
    error = project.assay("estimate", ok=False).error
    assert re.search(message, error)
    assert "sk-abc123" not in error


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (PROBLEM, "{length: 1, ", "{lenght: 1, ", r"problem.yaml:10: unknown parameter `lenght`"),
        (
            PROBLEM,
            "rtol: 1e-6}",
            "rtl: 1e-6}",
            r"problem.yaml:12: unknown key .*Did you mean `rtol`",
        ),
        (PROBLEM, "max: 1.4", "max: 400", r"problem.yaml:7: amplitude = \S+ is outside the domain"),
        (PROBLEM, "parts:", "constraints: [length > 99]\nparts:", "give only 0 public variants"),
        (PROBLEM, "format: 1", "format: 2", "problem.yaml:1: format 2 .* Upgrade physassay"),
        (
            "problems/pendulum/statement.md",
            r"\VAR{length}",
            "1",
            "`length` varies but is never printed",
        ),
        ("problems/pendulum/statement.md", "10$", r"\VAR{g}$", "statement.md:3: 'g' is undefined"),
        ("problems/pendulum/statement.md", "## stretch", "", "add a section headed `## stretch`"),
    ],
)
def test_a_fault_in_a_family_is_named(project, file, old, new, message):
    project.edit(file, old, new)
    assert re.search(message, project.assay("estimate", ok=False).error)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["black-string"], "no family `black-string`.*Did you mean `black-string-page-time`"),
        (
            ["black-string-page-time", "--set", "thetta=1"],
            "problem.yaml: unknown parameter `thetta`",
        ),
        (
            ["black-string-page-time", "--set", "d=7", "--set", "theta=0.3"],
            "problem.yaml: d = 7 is outside",
        ),
        (
            ["black-string-page-time", "--set", "theta=1.2"],
            "reference.py: the physics is not defined",
        ),
        (["black-string-page-time", "--set", "theta=wide"], "'wide' is not a real number"),
        (["black-string-page-time"], "`theta` has no default"),
        (["black-string-page-time", "--set", "theta"], "write it as NAME=VALUE"),
    ],
)
def test_solve_refuses_what_it_cannot_solve(tmp_path, arguments, message):
    assert re.search(message, Project(tmp_path).assay("solve", *arguments, ok=False).error)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_like_clean_ones(project, encoding):
    clean = project.assay(*SOLVE).out
    assert float(json.loads(clean)["frequency"]) == 2
    text = (project / PROBLEM).read_text().replace("a pendulum", "Poincaré’s pendulum")
    (project / PROBLEM).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert project.assay(*SOLVE).out == clean
    assert json.loads(project.assay("list", "--json").out)[0]["title"].endswith(
        "Poincaré’s pendulum"
    )


def test_init_overwrites_nothing(project):
    before = (project / "config.yaml").read_text()
    assert "exists already" in project.assay("init", ".", ok=False).error
    assert (project / "config.yaml").read_text() == before


def test_another_code_page_is_named_or_refused(project):
    path = project / "problems/pendulum/statement.md"
    text = path.read_text()
    path.write_text(f"{text}\nThe angle θ is in radians.\n", encoding="cp949")
    assert re.search(
        "warning: .*statement.md .*Windows-1252", project.assay("show", "pendulum").err
    )
    path.write_text(f"{text}\n角度はラジアン。\n", encoding="shift_jis")
    assert (
        "statement.md: not a text file in UTF-8"
        in project.assay("show", "pendulum", ok=False).error
    )


def test_a_huge_file_is_refused_or_read_in_pieces(project):
    with (project / "problems/pendulum/big.png").open("wb") as stream:
        stream.truncate(1100 << 20)
    limited = ("sh", "-c", 'ulimit -v 1000000; OPENBLAS_NUM_THREADS=1 exec physassay "$@"', "sh")
    error = project.run(*limited, "grade", "problems/pendulum/big.png", ok=False).error
    assert "big.png: larger than the limit of 500 MB" in error
    project.edit(PROBLEM, "parts:", "depends: {reference: [big.png]}\nparts:")
    assert "No model is selected" in project.run(*limited, "estimate").out
    project.edit(PROBLEM, "depends: {reference: [big.png]}", "attachments: [big.png]")
    error = project.run(*limited, "estimate", ok=False).error
    assert "big.png: larger than the limit of 20 MB" in error
