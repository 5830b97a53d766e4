"""A physassay benchmark as an Inspect AI task: `inspect eval task.py --model MODEL`.

It needs only Inspect AI, and holds no gold. Its scorer asks `physassay score` in the workspace that
exported it. If that has moved, add `-T workspace=FOLDER`, or `-T python=PATH` for its Python.
"""

import atexit
import functools
import json
import subprocess
import threading
from pathlib import Path
from typing import Any

import anyio
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageUser,
    Content,
    ContentDocument,
    ContentImage,
    ContentText,
)
from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, Score, Scorer, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

HERE = Path(__file__).parent
_CUT = {"max_tokens": "truncated", "model_length": "truncated", "content_filter": "refused"}


def _content(block: dict[str, Any]) -> Content:
    if block["type"] == "image_url":
        return ContentImage(image=block["image_url"]["url"])
    if block["type"] == "file":
        file = block["file"]
        return ContentDocument(document=file["file_data"], filename=file["filename"])
    return ContentText(text=block["text"])


def _message(message: dict[str, Any]) -> ChatMessage:
    kind = ChatMessageSystem if message["role"] == "system" else ChatMessageUser
    said = message["content"]
    return kind(content=said if isinstance(said, str) else list(map(_content, said)))


def _ending(state: TaskState) -> str:
    """The outcome of an attempt that left nothing to grade. A limit may end it between turns."""
    if not state.output.choices or state.messages[-1].role != "assistant":
        return "truncated"
    empty = "" if state.output.completion.strip() else "no_answer"
    return _CUT.get(state.output.stop_reason, empty)


@solver
def solve_then_fill() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state = await generate(state)
        if state.metadata["follow_up"] and not _ending(state):
            state.messages.append(ChatMessageUser(content=state.metadata["follow_up"]))
            state = await generate(state)
        return state

    return solve


class _Grader:
    """One `physassay score` serves every sample, since it takes a second or two to start."""

    def __init__(self, command: list[str], workspace: str) -> None:
        self._lock = threading.Lock()
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, cwd=workspace, stdin=pipe, stdout=pipe, text=True)
        atexit.register(self._process.communicate)

    def ask(self, state_id: object, version: str, reply: str) -> dict[str, Any]:
        line = json.dumps({"id": state_id, "statement_version": version, "reply": reply})
        with self._lock:
            print(line, file=self._process.stdin, flush=True)
            answer = self._process.stdout.readline() if self._process.stdout else ""
        verdict: dict[str, Any] = json.loads(
            answer or '{"error": "it has ended, as it says above"}'
        )
        if "error" in verdict:
            raise RuntimeError(f"physassay score: {verdict['error']}.")
        return verdict


@functools.cache
def _grader(workspace: str, *command: str) -> _Grader:
    return _Grader(list(command), workspace)


@scorer(metrics=[accuracy(), stderr(cluster="family")])
def physassay_grader(command: list[str], workspace: str) -> Scorer:
    async def score(state: TaskState, target: object) -> Score:
        if ending := _ending(state):
            return Score(value=NOANSWER, explanation=ending, metadata={"outcome": ending})
        asked = state.sample_id, state.metadata["statement_version"], state.output.completion
        verdict = await anyio.to_thread.run_sync(_grader(workspace, *command).ask, *asked)
        return Score(
            value={"correct": CORRECT, "wrong": INCORRECT}.get(verdict["outcome"], NOANSWER),
            answer=verdict["answer"],
            explanation=verdict["reason"],
            metadata={name: verdict[name] for name in ("outcome", "items") if name in verdict},
        )

    return score


@task
def physassay(workspace: str = "", python: str = "") -> Task:
    settings = json.loads((HERE / "settings.json").read_text(encoding="utf-8"))
    command = [python or settings["python"], "-P", "-m", "physassay", "score", *settings["options"]]
    workspace = workspace or settings["workspace"]
    samples = []
    with (HERE / "samples.jsonl").open(encoding="utf-8") as stream:
        for line in map(json.loads, stream):
            # A statement that has changed since the export stops the task before anything is paid.
            _grader(workspace, *command).ask(line["id"], line["metadata"]["statement_version"], "")
            messages = list(map(_message, line["input"]))
            samples.append(Sample(messages, id=line["id"], metadata=line["metadata"]))
    return Task(
        dataset=samples,
        solver=solve_then_fill(),
        scorer=physassay_grader(command, workspace),
        epochs=settings["epochs"],
    )
