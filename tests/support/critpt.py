"""Challenges of our own in CritPt's two file formats, and a server that grades batches."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SETUP = "# Problem setup:\nA ball of radius $r$ has the moment of inertia $\\frac{2}{5} r^2$."
SYMBOLIC = "import sympy as sp\n\nr = sp.symbols('r')"
RULE = "-" * 18


def template(arguments="r", head=SYMBOLIC, body="value = ..."):
    return (
        f"{head}\n\ndef answer({arguments}):\n    # {RULE} FILL IN YOUR RESULTS BELOW {RULE}\n"
        f"    {body}\n    # {RULE}{RULE}\n\n    return value"
    )


def problem(question, answer=None, tests=None, error=None, **form):
    return {"question": question, "answer": answer, "tests": tests, "error": error, "form": form}


def write(folder, name, main, *checkpoints):
    """As in CritPt's example, each checkpoint's description holds only the earlier questions."""
    cells, problems, earlier = [("markdown", f"\n\n{SETUP}")], [], SETUP
    for index, asked in enumerate([main, *checkpoints]):
        heading = f"## Subproblem {index}:" if index else "# Main problem:"
        text, blank = f"{heading}\n\n{asked['question']}", template(**asked["form"])
        cells += [("markdown", text), ("markdown", "### Parsing template:"), ("code", blank)]
        body = asked["answer"] and f"value = {asked['answer']}"
        error = asked["error"] and f"error = {asked['error']}"
        for title, code in (
            ("Answer code", body),
            ("Test cases", asked["tests"]),
            ("Error", error),
        ):
            cells += [("markdown", f"### {title}"), ("code", code)] * bool(code)
        filled = template(**asked["form"] | {"body": body}).replace("def answer", "def real_answer")
        problems.append(
            {
                "problem_id": f"{name}_sub_{index - 1}" if index else f"{name}_main",
                "problem_type": "sub" if index else "main",
                "problem_index": index - 1 if index else None,
                "problem_description": earlier if index else f"{SETUP}\n\n{text}",
                **{"code_template": blank, "answer_code": filled if body else blank},
                **{"answer_only_code": body or "", "testcases": asked["tests"]},
                "metadata": {"settings": {"error": asked["error"]} if error else {}, "tag": ""},
            }
        )
        earlier += f"\n\n{text}" * bool(index)
    notebook = {"cells": [{"cell_type": k, "source": t.splitlines(True)} for k, t in cells]}
    for kind, data in (("ipynb", notebook), ("json", {"dataset_name": name, "problems": problems})):
        (folder / kind).mkdir(parents=True, exist_ok=True)
        (folder / kind / f"{name}.{kind}").write_text(json.dumps(data))


class Server(ThreadingHTTPServer):
    """Answers each batch with the next of `statuses`, and then with 200."""

    def __init__(self, *statuses):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.batches, self.statuses = [], list(statuses)
        self.url = f"http://127.0.0.1:{self.server_port}/evaluate"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.batches.append((self.headers["x-api-key"], body))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        result = {"type": "result", "data": {"accuracy": body["batch_metadata"]["run"] / 100}}
        events = [
            {"type": "progress", "accuracy": 1},
            result if status == 200 else {"type": "error"},
        ]
        self.send_response(status)
        self.end_headers()
        self.wfile.write("\n".join(map(json.dumps, events)).encode())
