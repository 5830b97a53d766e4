"""What a release stored must open whole in every later one. Never regenerate the samples."""

import json
import shutil

from support.project import DATA, SOLVER_RULES, Project


def test_format_1_opens_with_no_solver_run_and_no_call(tmp_path):
    project = Project(tmp_path)
    project.assay("init", ".")
    shutil.rmtree(project / "problems")
    shutil.copytree(DATA / "format-1", tmp_path, dirs_exist_ok=True)
    assert not SOLVER_RULES & set(project.make("models=sample,builtin,outside").rules)
    agents = [project.row(name) for name in ("builtin", "outside")]
    assert [(row["correct"], row["input_tokens"]) for row in agents] == [("2", "400"), ("0", "200")]
    row = project.row("sample")
    figures = ("variants", "correct", "accepted_by_review", "input_tokens", "cost_usd")
    assert [row[name] for name in figures] == ["2", "2", "1", "400", "0.56"]
    (flip,) = project.table("errata_flips", entry="sample")
    assert (flip["variant"], flip["before"], flip["after"]) == ("public-0", "wrong", "correct")
    assert json.loads(project.assay("estimate", "--json").out)["spent_usd"] == 0.56

    review = next((project / "private/reviews").glob("*.json"))
    review.write_text(review.read_text().replace('"format": 1', '"format": 3'))
    assert "Upgrade physassay" in project.assay("review", "pendulum", "public-0", ok=False).error


def test_format_1_of_imports_submissions_and_attestations_opens(tmp_path):
    project = Project(tmp_path)
    project.assay("init", ".")
    shutil.rmtree(project / "problems")
    shutil.copytree(DATA / "format-1-imports", tmp_path, dirs_exist_ok=True)
    project.make()
    rows = [(r["benchmark"], r["status"], r["accuracy"]) for r in project.table(entry="sample")]
    graded = [(name, "graded", "1.0") for name in ("main", "critpt-answered")]
    assert rows == [graded[0], ("critpt", "external", "0.01"), graded[1]]
    assert project.table("evidence", family="pendulum")[0]["attestation"] == "current"
    assert project.certificate("harbor-drag")["variants"]["private-0"]["parts"]["challenge"]["gold"]


def test_format_1_of_packs_referees_and_sign_offs_opens(tmp_path):
    project = Project(tmp_path)
    project.assay("init", ".")
    shutil.rmtree(project / "problems")
    (project / "problems").mkdir()
    shutil.copytree(DATA / "format-1-evidence", tmp_path, dirs_exist_ok=True)
    project.assay("import", "family", "pendulum.zip", "--public")
    done = project.make("variants=2", "runs=1", "require_signoffs=statement,code")
    assert not {*SOLVER_RULES, "referees"} & set(done.rules)
    (row,) = project.table("evidence")
    found = [row[name] for name in ("basis", "referees", "attested_by")]
    assert found == ["refereed", "openai/gpt-5", "openai/second"]
    assert list(project.certificate()["variants"]) == ["public-0"]
    assert project.certificate()["blind"]["openai/first at public-0"] == "set aside: A sample."


def test_a_release_and_a_journal_of_wordings_are_still_read(tmp_path):
    """Never regenerate the sample."""
    shutil.copytree(DATA / "format-1-release", tmp_path, dirs_exist_ok=True)
    for name in ("Snakefile", "config.yaml"):
        (tmp_path / name).touch()
    project = Project(tmp_path)
    assert "1 families, 16 attempts and 10 rows" in project.assay("release", "verify", "v1").out
    (wording,) = json.loads(project.assay("history", "pendulum", "--json").out)
    assert [(score["entry"], score["accuracy"]) for score in wording["scores"]] == [("openai/m", 1)]
    said = project.assay("transcript", "openai/m", "pendulum/public-0/challenge").out
    assert "Verdict: correct" in said
