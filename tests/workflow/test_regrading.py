"""A run grades only what has changed, and its tables are those that grading everything gives."""

import re
import shutil

TABLES = ("attempts", "leaderboard", "disputes", "errata_flips", "errata_scores", "evidence")


def new_answers(done):
    return int(re.search(r"Graded (\d+) new answers", done.err)[1])


def tables(project):
    return {name: (project / f"results/{name}.csv").read_text() for name in TABLES}


def from_scratch(project):
    shutil.rmtree(project / "results")
    project.make()
    return tables(project)


def answer(project, entry, factors):
    """Imports the gold of each family's first variant, times a factor."""
    lines = ["id,answer"]
    for family, factor in factors.items():
        gold = project.certificate(family)["variants"]["public-0"]["parts"]["challenge"]["gold"]
        lines.append(f"{family}/public-0/challenge,{float(gold[1]) * factor:.9f}")
    (project / "answers.csv").write_text("\n".join(lines))
    project.assay("import", "answers", "answers.csv", "--entry", entry)


def test_an_erratum_and_a_review_regrade_their_own_family(project):
    project.add_pendulum("second")
    project.make(target="gold")
    answer(project, "literal", {"pendulum": 1, "second": 1})
    answer(project, "doubling", {"pendulum": 2, "second": 2})
    assert new_answers(project.make()) == 4
    (old,) = {row["gold_version"] for row in project.table("attempts")}

    for role in ("reference", "check"):
        project.edit(
            f"problems/second/{role}.py", '"period": ', '"period": (1 + (amplitude > 0)) * '
        )
    project.assay("erratum", "second", "--reason", "A factor of 2")
    done = project.make()
    assert new_answers(done) == 4  # two answers, against the new gold and the old
    assert "imported" not in done.rules
    right = project.table("attempts", control="false", outcome="correct")
    assert [(row["entry"], row["family"]) for row in right] == [
        ("literal", "pendulum"),
        ("doubling", "second"),
    ]
    (new,) = {row["gold_version"] for row in project.table("attempts")}
    assert old != new == project.row("literal")["gold_version"]

    (wrong,) = project.table("attempts", entry="doubling", family="pendulum")
    decision = "--accept", wrong["answer_id"], "--note", "Another convention"
    project.assay("review", "pendulum", "public-0", *decision)
    assert new_answers(project.make()) == 0
    assert project.row("doubling")["accuracy"] == "1.0"
    assert tables(project) == from_scratch(project)


def test_a_cut_off_cache_is_made_again(project):
    cache = project / "results/work/grade_cache.jsonl"
    cache.write_bytes(cache.read_bytes()[:-500])
    before = tables(project)
    (project / "results/attempts.csv").unlink()
    project.make()
    assert tables(project) == before


def test_the_controls_are_graded_beyond_the_verdicts_of_the_certificate(project):
    assert new_answers(project.make("runs=5")) == 0
    assert new_answers(project.make("runs=7")) == 2 * 3 * 2  # guesses, parts and variants
    guessed = project.table("attempts", entry="control/guess", variant="public-0", part="challenge")
    assert [row["answer"] for row in guessed] == ["0", "1", "-1", "1/2", "2", "pi", "'-1/2"]
    scores = [
        project.row(f"control/{name}")["accuracy"] for name in ("check", "unshifted", "guess")
    ]
    assert scores == ["1.0", "0.0", "0.0"]
