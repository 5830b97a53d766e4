"""From an author to a coordinator: sign-offs, packs and merges."""

import json
import shutil
import zipfile

import pytest
from support.project import Project


@pytest.mark.slow
def test_a_sign_off_lapses_with_an_edit_and_can_be_required(project):
    sign = ("sign", "pendulum", "--by", "the coordinator")
    assert "Write solution.md" in project.assay(*sign, "solution", ok=False).error
    (project / "problems/pendulum/solution.md").write_text("By the secret mean.")
    project.configure(require_signoffs=["statement", "solution", "code"])
    assert "statement is not signed off" in project.make(ok=False).error
    for what in ("statement", "solution", "code"):
        project.assay(*sign, what)
    project.make()
    assert project.table("evidence")[0]["signoffs"].count("the coordinator") == 3
    project.assay("export", "statements", "statements.jsonl")
    assert "secret mean" not in (project / "statements.jsonl").read_text()
    (project / "problems/pendulum/solution.tex").write_text(r"\input{steps}")
    (project / "problems/pendulum/steps.tex").write_text("One step.")
    project.assay(*sign, "solution")
    (project / "problems/pendulum/steps.tex").write_text("Two steps.")
    assert "solution was edited after" in project.make(ok=False).error
    project.assay(*sign, "solution")
    project.edit("problems/pendulum/mean.py", "range(30)", "range(31)")
    assert "code was edited after it was signed off" in project.make(ok=False).error
    assert [line.endswith("(lapsed)") for line in project.check()["signoffs"]] == [
        False,
        False,
        True,
    ]


@pytest.fixture
def author(project, tmp_path):
    """An author with no git, DVC or seed, whose private family imports a shared module."""
    (tmp_path / "author").mkdir()
    author = Project(tmp_path / "author")
    author.assay("init", ".")
    author.add_pendulum("swing", "private/problems")
    shutil.move(author / "private/problems/swing/mean.py", author / "private/problems")
    (author / "private/problems/swing/.env").write_text("KEY=1")
    return author


def test_a_pack_carries_one_family_to_a_coordinator(project, author):
    digits = author.check("swing")["digits"]
    author.assay("pack", "swing")
    pack = author / "private/scratch/swing.zip"
    names = {name.removeprefix("family/") for name in zipfile.ZipFile(pack).namelist()}
    code = {"reference.py", "check.py", "traps.py", "mean.py"}
    assert names == code | {"pack.json", "problem.yaml", "statement.md"}

    project.assay("import", "family", pack)
    assert project.check("swing", "--config", "variants=3")["digits"] == digits
    assert "there already" in project.assay("import", "family", pack).out
    project.assay("sign", "swing", "code", "--by", "the coordinator")
    author.edit("private/problems/swing/statement.md", "Find the period.", "Find the full period.")
    author.assay("pack", "swing")
    assert "--replace" in project.assay("import", "family", pack, ok=False).error
    project.assay("import", "family", pack, "--replace")
    assert "full period" in project.assay("show", "swing").out
    assert len(project.check("swing")["signoffs"]) == 1

    author.add_pendulum("other", "private/problems")
    author.edit("private/problems/swing/reference.py", "from mean", "from other.mean")
    assert "other/mean.py" in author.assay("pack", "swing", ok=False).error


@pytest.mark.parametrize(
    ("member", "manifest", "said"),
    [
        ("family/../../out", {}, "not a pack"),
        ("/out", {}, "not a pack"),
        ("family/problem.yaml", {"family": "../out"}, "not a pack"),
        ("family/problem.yaml", {"format": 3}, "Upgrade physassay"),
        ("family/problem.yaml", {}, "Nothing was imported"),
    ],
)
def test_a_faulty_pack_changes_nothing(project, tmp_path, member, manifest, said):
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as archive:
        archive.writestr("pack.json", json.dumps({"format": 1, "family": "new"} | manifest))
        archive.writestr(member, "title: x")
    assert said in project.assay("import", "family", tmp_path / "pack.zip", ok=False).error
    assert not [*project.root.glob("private/problems/*"), *tmp_path.rglob("out")]


@pytest.mark.git
@pytest.mark.slow
def test_two_people_who_add_private_families_merge(project, tmp_path):
    def save(person):
        person.run("sh", "-ec", "dvc add -q private/problems; dvc push -q private/problems.dvc")
        person.run("sh", "-ec", "git add --all; git commit -qm work")

    project.assay("private", "init", tmp_path / "remote")
    project.run("dvc", "push", "-q", "private/seed.dvc")
    save(project)
    project.run("git", "clone", "-q", ".", tmp_path / "other")
    other = Project(tmp_path / "other")
    other.assay("private", "init", tmp_path / "remote")
    other.run("dvc", "pull", "-q", "private/seed.dvc", "private/problems.dvc")
    for person, name in ((project, "first"), (other, "second")):
        person.add_pendulum(name, "private/problems")
        person.edit(f"private/problems/{name}/problem.yaml", "title: ", f"title: {name} ")
        person.assay("withdraw", name, "--variant", "private-0", "--reason", "Ambiguous.")
        person.assay(
            "withdraw", "pendulum", "--variant", f"public-{len(name) % 2}", "--reason", name
        )
        save(person)
    other.run("git", "pull", "--no-rebase", ok=False)
    other.assay("private", "merge")
    other.run("git", "commit", "-qm", "merge")
    for name in ("first", "second"):
        assert [row["variant"] for row in other.check(name)["variants"]] == ["private-1"]
    assert len((other / "errata.jsonl").read_text().splitlines()) == 2

    for person, word in ((project, "one"), (other, "other")):
        (person / "private/problems/first/solution.md").write_text(word)
        save(person)
    other.run("git", "pull", "--no-rebase", ok=False)
    assert "first/solution.md: changed on both" in other.assay("private", "merge", ok=False).error
    assert (other / "private/problems/first/solution.md.theirs").read_text() == "one"
