"""The doctor command."""

import typer

from physassay.workspace import Workspace


def doctor() -> None:
    """Report what this machine can enforce. The exit status is 1 if a sandbox is missing."""
    from physassay.agents import backends, enclosure, preflight, view
    from physassay.config import DEFAULT_HOURS, Entry
    from physassay.sandbox import Sandbox, SandboxUnavailable
    from physassay.sandbox.client import BACKENDS

    workspace, entry = Workspace.find(), Entry(model="none/none")
    graders, agents = [], []
    print("Grading model-written code:")
    for name in BACKENDS:
        sandbox = Sandbox(backend=name)
        try:
            graders.append(sandbox.backend)
            print(f"  {name}: works")
        except SandboxUnavailable:
            print(f"  {sandbox.failures[name]}")
        finally:
            sandbox.close()
    print("Confining agents:")
    for name in backends.BACKENDS:
        failure = preflight.failure(name, view.build("doctor", entry, workspace, None), workspace)
        print(f"  {name}: {failure or 'works'}")
        agents += [] if failure else [name]
    if agents:
        enforced = enclosure.enforced(agents[0], entry.limits, DEFAULT_HOURS * 3600)
        print("Enforced on an agent, with the default limits:", *enforced.split("; "), sep="\n  ")
    if not (graders and agents):
        print("Install bubblewrap (`apt install bubblewrap`, or from conda-forge), or Apptainer.")
        raise typer.Exit(1)
