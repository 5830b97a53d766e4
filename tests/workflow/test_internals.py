"""The private parts of Snakemake that rules/internals.smk uses are where it looks for them."""

import json
import re
from importlib.resources import files

import pytest
from support.project import REPOSITORY, Project

PROBE = """
import atexit
from pathlib import Path

BUNDLED, SEEN, NAMES, HEARD = Path.cwd(), {{}}, {{}}, set()
include: "{rules}/internals.smk"
include: "rules/ours.smk"

def hear(event, job, text):
    HEARD.add(f"{{NAMES[job]}} {{event}}" if event.endswith("ed") else event)
    return False

onstart:
    NAMES.update((number, name) for number, name, _, _ in get_jobs())
    SEEN.update({{
        "is_main_process": PLANNING,
        "configfiles and load_configfile": list(CONFIG_FILES.values()),
        "deployment_settings": [DEPLOYED, IN_CONDA],
        "replace_prefix": prefixed("a"),
        "local_exec": is_local(),
        "output_settings": [is_verbose(), is_screen_chosen()],
        "forcerules and is_producer": [is_forced("by-rule"), is_forced("left")],
        "forcefiles, read": [is_forced("by-name"), is_forced("renewed"), is_renewed("renewed")],
        "forcefiles, written": sorted(w["name"] for _, _, w, _ in get_jobs() if w),
        "a job's rule and log": [[n, str(log)] for _, n, w, log in get_jobs() if n == "forced"],
        "the screen's handler": listen(hear),
    }})
    logger.warning("careful")

def tell():
    SEEN["a log record's event and job"] = sorted(HEARD - {{"other"}})
    Path("seen.json").write_text(json.dumps(SEEN))

atexit.register(tell)
"""
RULES = """
rule all:
    default_target: True
    input: "by-rule", "by-name", "renewed", "left", lambda wildcards: renew("renewed") or []
    shell: "false"

rule forced:
    output: "by-rule"
    log: "forced.log"
    shell: "touch {output}"

rule other:
    output: "{name,by-name|renewed|left}"
    shell: "touch {output}"
"""
EXPECTED = {
    "is_main_process": True,
    "configfiles and load_configfile": [{"runs": 3}],
    "deployment_settings": [False, False],
    "replace_prefix": "a",
    "local_exec": True,
    "output_settings": [False, True],
    "forcerules and is_producer": [True, False],
    "forcefiles, read": [True, False, True],
    "forcefiles, written": ["by-name", "renewed"],
    "a job's rule and log": [["forced", "forced.log"]],
    "the screen's handler": True,
    "a log record's event and job": [
        "all failed",
        "all started",
        "error",
        "forced finished",
        "forced started",
        "other finished",
        "other started",
        "warning",
    ],
}


def test_each_private_part_of_snakemake_is_in_place(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/ours.smk").write_text(RULES)
    (tmp_path / "Snakefile").write_text(PROBE.format(rules=REPOSITORY / "rules"))
    (tmp_path / "given.yaml").write_text("runs: 3")
    for name in ("by-rule", "by-name", "renewed", "left"):
        (tmp_path / name).touch()
    flags = ["all", "-c1", "-p", "--configfile", "given.yaml", "--forcerun", "forced", "by-name"]
    done = Project(tmp_path).run("snakemake", *flags, ok=False)
    assert not re.search(r"\w+Error", done.text), done.text  # it names a part that is gone
    assert json.loads((tmp_path / "seen.json").read_text()) == EXPECTED


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("scheduling/job_scheduler.py", "Terminating processes"),
        ("scheduling/job_scheduler.py", "Will exit after finishing currently running jobs (sch"),
        ("persistence/__init__.py", "Cannot restore"),
    ],
)
def test_snakemake_still_words_its_messages_so(module, words):
    assert f'"{words}' in (REPOSITORY / "rules/internals.smk").read_text()
    assert f'"{words}' in (files("snakemake") / module).read_text()


def test_no_other_rule_file_reaches_into_snakemake():
    private = re.compile(r"(?<![\w.])workflow\.\w|(?:from|import) snakemake|snakemake\.logging")
    paths = (REPOSITORY / "Snakefile", *REPOSITORY.glob("rules/*.smk"))
    assert [path.name for path in paths if private.search(path.read_text())] == ["internals.smk"]
