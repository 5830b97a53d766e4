"""What an imported task sees: its own images, or the usual sandbox made to look like one."""

import json
from dataclasses import replace
from pathlib import Path, PurePosixPath

from physassay.corpus.schema import LOGGED, HarborTask
from physassay.sandbox import engine as engines
from physassay.sandbox import images
from physassay.sandbox.images import Context
from physassay.sandbox.sessions.view import CONTAINER, View
from physassay.storage.files import read_bytes
from physassay.verifiers.original import Original


def _obtained(named: str | None, context: Context, original: Original) -> str:
    """As in Harbor, an image that the task names comes before its Dockerfile."""
    engine = engines.find()
    if named:
        try:
            return images.pulled(engine, str(named))
        except OSError:
            if "Dockerfile" not in context:
                raise
    seconds = max(images.BUILD_SECONDS, original.table("environment").get("build_timeout_sec", 0))
    return images.built(engine, "task", context, seconds)


def _described(identity: str, original: Original, role: str, workdir: str | None) -> View:
    asked = engines.find().ask("image", "inspect", "--format", "{{json .Config}}", identity)
    config, user = json.loads(asked) or {}, original.table(role).get("user")
    user = str(config.get("User") or "0") if user is None else str(user)
    workdir = workdir or config.get("WorkingDir") or "/"
    return View(CONTAINER, image=identity, user=user, workdir=workdir)


def of_agent(original: Original, role: str = "agent") -> View:
    """Raises OSError if there is no engine, or the image cannot be had."""
    settings, context = original.table("environment"), original.under("environment")
    identity = _obtained(settings.get("docker_image"), context, original)
    view = _described(identity, original, role, settings.get("workdir"))
    if "Dockerfile" not in context:
        view.files.update({f"{view.workdir}/{name}": file for name, file in context.items()})
    return view


def of_verifier(original: Original, tests: Path) -> View:
    paths = (path for path in sorted(tests.rglob("*")) if path.is_file())
    context = {p.relative_to(tests).as_posix(): (p.read_bytes(), 0o755) for p in paths}
    settings = original.table("verifier", "environment")
    named = settings.get("docker_image")
    if not original.shared and (named or "Dockerfile" in context):
        identity = _obtained(named, context, original)
        return _described(identity, original, "verifier", settings.get("workdir"))
    view = of_agent(original, "verifier")
    view.files.update({f"/tests/{name}": file for name, file in context.items()})
    return view


def imitated(usual: View, task: HarborTask, folder: Path) -> View:
    """The usual sandbox, with what the task's Dockerfile would have put there."""
    answers = (str(PurePosixPath(path).parent) for path in task.answers)
    files = {f"{path}/": (b"", 0o777) for path in (task.workdir, LOGGED, *answers) if path != "/"}
    files |= {path: (read_bytes(folder / name), 0o644) for path, name in task.files.items()}
    return replace(usual, writable=task.writable, workdir=task.workdir, files=files)
