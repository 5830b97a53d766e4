"""Tasks of our own in TheoPhysEval's shape, one of each kind."""

import json

CHECKER = """
import hashlib, json, os, pathlib
from fractions import Fraction

spec = json.load(open("/tests/grading_spec.json"))
logs = pathlib.Path("/logs/verifier")

def close(text, gold):
    a, g = Fraction(text.split("=")[-1].strip()), Fraction(gold["answer"])
    return abs(a - g) <= Fraction(gold["atol"]) + Fraction(gold["rtol"]) * abs(g)

def passes():
    if os.path.exists("/workspace/notes.txt"):  # the agent's, which must not arrive
        return False
    if spec["kind"] == "numeric":
        return close(open("/output/final_answer.txt").read(), spec)
    if spec["kind"] == "manual":
        seen = hashlib.sha256(open("/output/final_answer.txt", "rb").read()).hexdigest()
        if seen not in spec["reviews"]:
            (logs / "manual_review.json").write_text("{}")
        return spec["reviews"].get(seen) == "accept"
    return all(
        close(open(f"/output/{s['task']}/final_answer.txt").readlines()[f["line_index"]], f)
        for s in spec.get("sheets", [spec])
        for f in s["fields"]
    )

(logs / "reward.txt").write_text("0")
(logs / "reward.txt").write_text(str(int(passes())))
"""
SETTINGS = """
schema_version = "1.4"
artifacts = ["/output"]
[metadata]
subfield = "Fluid Dynamics"
[agent]
timeout_sec = 1800
[environment]
cpus = 1
memory_mb = 1024
storage_mb = 500
network_mode = "{}"
[verifier]
environment_mode = "separate"
"""


def gold(answer, **more):
    return {"answer": answer, "atol": "0", "rtol": "1/1000", **more}


def sheet(number, *answers):
    fields = [gold(answer, line_index=index) for index, answer in enumerate(answers)]
    return {"task": f"problem{number}", "kind": "sheet", "template": "a =", "fields": fields}


SPECS = {
    "drag": {"kind": "numeric", **gold("2.5")},
    "form": sheet(3, "1/3", "7"),
    "linked": {"kind": "bundle", "sheets": [sheet(1, "4"), sheet(2, "5")]},
    "sketch": {"kind": "manual", "reviews": {}},
}


def write(root):
    for folder, mode in (("tasks", "public"), ("tasks-isolated", "no-network")):
        for name, spec in SPECS.items():
            forms = spec.get("sheets", [spec])
            paths = " and ".join(f"/output/{s.get('task', '')}/final_answer.txt" for s in forms)
            text = f"Solve the {name} task. Write to {paths.replace('//', '/')}."
            files = {
                "task.toml": SETTINGS.format(mode),
                "instruction.md": f"<!-- a canary line -->\n{text}",
                "environment/Dockerfile": "FROM python:3.12\nWORKDIR /workspace\nCOPY speed.txt .",
                "environment/speed.txt": "5",
                "tests/test.sh": "#!/bin/bash\npython3 /tests/checker.py\n",
                "tests/checker.py": CHECKER,
                "tests/grading_spec.json": json.dumps(spec),
            }
            for file, content in files.items():
                (root / folder / name / file).parent.mkdir(parents=True, exist_ok=True)
                (root / folder / name / file).write_text(content)
