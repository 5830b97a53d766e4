"""What earlier releases wrote is understood in one package, and nowhere else."""

import json
import re

import pytest
import yaml
from support.project import DATA, REPOSITORY, Project

from physassay import AssayError, __version__
from physassay.config import Config
from physassay.corpus.family import Corpus
from physassay.gold import known_points
from physassay.gold.keys import GoldFiles
from physassay.migrations import FORMAT
from physassay.migrations.workspace_files import bring_up_to_date
from physassay.storage.files import write_bytes
from physassay.storage.lines import Reader
from physassay.storage.sealed import write_sealed
from physassay.tables.provenance import config_version
from physassay.workspace import BUNDLED, IGNORED, MERGED, Workspace

OLD_PIPELINE = (DATA / "format-1-run/dvc.yaml").read_text()
OLD_IGNORED = "".join(f"{line}\n" for line in IGNORED if line != "/dvc_plots/")


def test_nothing_else_mentions_an_earlier_release():
    mention = re.compile(
        r"(?i)\b(first|earlier|older|previous) releases?\b|(earlier|older) version of physassay"
        r"|\b0\.1\.0\b|3c76c25|d02e5fe|\blegacy\b|backwards? compatib"
    )
    folders = ("src", "rules", "scripts", "docs")
    paths = [path for folder in folders for path in (REPOSITORY / folder).rglob("*")]
    paths += [REPOSITORY / name for name in ("README.md", "Snakefile", "config.yaml")]
    texts = {
        path.name: re.sub(r"[\s#]+", " ", path.read_text(errors="replace"))
        for path in paths
        if path.is_file() and not {"migrations", "__pycache__"} & set(path.parts[-2:])
    }
    assert len(texts) > 200
    assert {name: found[0] for name, text in texts.items() if (found := mention.search(text))} == {}


def test_the_changelog_begins_with_this_version():
    assert re.search("(?m)^## (.*)", (REPOSITORY / "CHANGELOG.md").read_text())[1] == __version__


def test_the_sample_of_this_format_has_every_documented_kind_of_file():
    sample = DATA / f"format-{FORMAT}"
    table = (REPOSITORY / "docs/architecture.md").read_text().split("| Path | Content |")[1]
    paths = [row.split("`")[1] for row in table.split("\n\n")[0].splitlines()[2:]]
    assert len(paths) > 15
    lacking = [p for p in paths if not any(sample.glob(re.sub("[A-Z]+", "*", p).rstrip("/")))]
    # Two are archives of a task's own files, and only results of format 1 need an origin.
    assert lacking == [
        "private/problems/*/original-TRACK.tar",
        "private/gold/FAMILY/origin.HASH.json",
        "private/responses/left/*.tar.gz",
    ]
    records = "".join(p.read_text() for p in sample.glob("[!e]*/**/*.json*"))
    assert set(re.findall(r'"format": (\d+)', records)) == {str(FORMAT)}


@pytest.mark.parametrize("version", [FORMAT + 1, 0, "1", [1], None])
def test_a_line_of_an_unknown_format_asks_for_an_upgrade(tmp_path, version):
    (tmp_path / "a.jsonl").write_text(json.dumps({"format": version, "key": "k"}) + "\n")
    with pytest.raises(AssayError, match=r"a\.jsonl: format .* Upgrade physassay"):
        list(Reader(tmp_path, "reply").new())


def test_a_config_keeps_the_version_that_d02e5fe_published():
    prices = {"input": 1, "output": 2}
    unusual = {"frozen": True, "cache": False, "stream": False, "limits": {"hours": 2}}
    unusual |= {"options": {"a": {"b": 1}}, "prices": prices | {"cache_write": 3}}
    settings = {
        "require_signoffs": ["code"],
        "budget_usd": 3,
        "runs": 2,
        "grading": {"cpu_seconds": 3},
        "solver_timeout_seconds": 60,
        "call_timeout_seconds": 14400,
        "entries": {
            "a": {"model": "x/y", **unusual},
            "b": {"model": "x/z", "frozen": False, "prices": prices},
            "c": {"model": "x/z", "serve_timeout_seconds": 1800},
        },
    }
    assert config_version(Config()) == "9a56d7b43661"
    assert config_version(Config.model_validate(settings)) == "cdb150eecafe"


@pytest.fixture
def old(tmp_path):
    """The files for git and DVC as 3c76c25 wrote them, after a run of today's."""
    files = {
        ".gitignore": OLD_IGNORED,
        ".gitattributes": f"{MERGED[0]}\n",
        "dvc.yaml": OLD_PIPELINE,
    }
    files |= {"results/scores.csv": "row\n", "results/versions.json": "{}\n", ".dvc/config": ""}
    for name, text in files.items():
        write_bytes(tmp_path / name, text.encode())
    return tmp_path


def update(root):
    """The files that the update changes, with their new bytes."""
    before = {path: path.read_bytes() for path in root.iterdir() if path.is_file()}
    bring_up_to_date(root, root / "results", BUNDLED / "dvc.yaml", write_bytes)
    after = {path: path.read_bytes() for path in root.iterdir() if path.is_file()}
    return {path.name: data for path, data in after.items() if before.get(path) != data}


def test_old_files_gain_what_a_new_workspace_has_once(old, capsys):
    changed = update(old)
    assert changed.pop("dvc.yaml") == (BUNDLED / "dvc.yaml").read_bytes()
    assert set(changed.pop(".gitignore").decode().splitlines()) > set(IGNORED)
    assert changed.pop(".gitattributes").decode().splitlines() == MERGED
    assert changed == {"scores.csv": b"row\n", "versions.json": b"{}\n"}
    assert len(capsys.readouterr().err.splitlines()) == 1

    (old / ".gitattributes").unlink()
    for name, line in ((".gitignore", "/dvc_plots/\n"), ("dvc.yaml", "  - versions.json\n")):
        (old / name).write_text((old / name).read_text().replace(line, ""))
    assert update(old) == {}
    assert capsys.readouterr().err == ""


def test_a_users_own_lines_are_kept(old):
    own = OLD_PIPELINE.replace("--cores all", "--cores 3") + "params:  # mine\n# too\n- own.yaml"
    (old / "dvc.yaml").write_bytes(own.replace("\n", "\r\n").encode())
    (old / ".gitignore").write_bytes(OLD_IGNORED.encode() + b"# \xe9t\xe9\nnotes/")
    (old / ".gitattributes").write_text("signoffs.jsonl -merge\n")
    changed = update(old)
    assert changed[".gitattributes"] == b"signoffs.jsonl -merge\nerrata.jsonl merge=union\n"
    assert changed[".gitignore"].startswith(OLD_IGNORED.encode() + b"# \xe9t\xe9\nnotes/\n#")
    lines = changed["dvc.yaml"].decode().split("\r\n")
    assert [line for line in own.split("\n") if line not in lines] == [
        "      - cp results/metrics.json metrics.json"
    ]
    pipeline = yaml.safe_load(changed["dvc.yaml"])
    assert pipeline["params"] == ["config.yaml", "versions.json", "own.yaml"]
    assert pipeline["plots"][0]["accuracy"]["y"] == {"scores.csv": "row"}


def test_a_list_that_cannot_be_extended_is_named(old, capsys):
    (old / "dvc.yaml").write_text(OLD_PIPELINE + "params: [own.yaml]\n")
    assert yaml.safe_load(update(old)["dvc.yaml"])["params"] == ["own.yaml"]
    assert "`params` is not a plain list" in capsys.readouterr().err


def test_a_users_own_scores_are_not_overwritten(old, capsys):
    (old / "scores.csv").write_text("mine")
    assert update(old).keys() == {".gitignore", ".gitattributes"}
    assert "would overwrite scores.csv" in capsys.readouterr().err


def test_files_that_cannot_be_written_stop_no_run(old, capsys):
    def refuse(path, data):
        raise AssayError(f"{path}: cannot be written (Read-only file system).")

    bring_up_to_date(old, old / "results", BUNDLED / "dvc.yaml", refuse)
    assert capsys.readouterr().err == ""
    assert len(update(old)) == 5


def test_files_that_physassay_did_not_write_are_left(tmp_path):
    (tmp_path / ".gitignore").write_text("*.log\n")
    assert update(tmp_path) == {}


@pytest.mark.parametrize(
    ("name", "addition", "kept"),
    [
        ("reference.py", "# A remark.\n", True),
        ("reference.py", "math = None\n", False),
        ("table.dat", "2\n", False),
        ("run.log", "again\n", True),
    ],
)
def test_results_that_noted_no_origin_are_given_one(tmp_path, name, addition, kept):
    def gold():
        return GoldFiles(Corpus(Workspace(tmp_path))["pendulum"], Config())

    def append(name, text):
        with (tmp_path / "problems/pendulum" / name).open("a") as stream:
            stream.write(text)

    Project(tmp_path).add_pendulum()
    append("reference.py", 'FILES = "table.dat", "run.log"\n')
    append("table.dat", "1\n")
    append("run.log", "done\n")
    points = {"p": {"values": {"period": ["Rational", "2"]}}}
    stored = {"family": "pendulum", "code_key": gold().code_key("reference"), "points": points}
    write_sealed(gold().path("reference"), "reference", stored)
    known_points.migrate(gold(), "reference")
    append(name, addition)
    assert list(known_points.known(gold(), "reference")) == (["p"] if kept else [])
