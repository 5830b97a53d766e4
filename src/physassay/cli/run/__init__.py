"""Setting up a run, and following it."""

from physassay.cli.menu import Commands
from physassay.cli.run import doctor, preview, workspace

COMMANDS: Commands = {
    "init": workspace.init,
    "doctor": doctor.doctor,
    "estimate": workspace.estimate,
    "try": preview.try_model,
    "status": workspace.status,
    "transcript": preview.transcript,
}
