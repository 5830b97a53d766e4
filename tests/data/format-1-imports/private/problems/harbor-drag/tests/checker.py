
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
