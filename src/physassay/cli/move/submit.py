"""Send answers to be graded. No other command sends them anywhere."""

import math
import os
import re
from typing import Annotated

import typer

from physassay.cli.move.exports import body_of, last_batches
from physassay.errors import AssayError, suggest
from physassay.formats.critpt.batches import DAILY_LIMIT, KEY_VARIABLE, URL, Submissions
from physassay.models import credentials
from physassay.storage import locks
from physassay.terminal import plain

app = typer.Typer()


@app.command()
def critpt(
    entry: Annotated[str | None, typer.Option(help="Send only this entry's batches.")] = None,
    url: Annotated[str, typer.Option(envvar="CRITPT_URL", help="Another server's address.")] = "",
    challenges: Annotated[int, typer.Option(help="How many that server takes in a batch.")] = 70,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Resend those that got no score.")] = False,
) -> None:
    """Send each unsent batch of the last run to CritPt's server. The key is CRITPT_API_KEY."""
    plan, found = last_batches()
    credentials.load(plan.workspace)
    key, url = os.environ.get(KEY_VARIABLE, "").strip(), url or os.environ.get("CRITPT_URL") or URL
    if not re.fullmatch(r"https?://[^@?\s]+", url):
        raise AssayError("--url: give an http or https address, with no query or password.")
    if entry and entry not in (names := dict.fromkeys(batch.entry for batch in found)):
        raise AssayError(f"--entry {entry}: it has no batch. {suggest(entry, names)}")
    if (size := len(found[0].attempts)) != challenges:
        raise AssayError(
            f"The server takes {challenges} challenges, and {size} are imported. Import them all."
        )
    with locks.exclusive(plan.workspace.scratch / "locks" / "submissions"):
        submissions = Submissions(plan.workspace)
        for batch in (batch for batch in found if entry in (None, batch.entry)):
            record = submissions.state(batch, url)
            if record and record.accuracy is not None:
                state = f"scored before, {record.accuracy:.1%}"
            elif record and not again:
                state = "sent before, with no score. --again sends it again"
            elif any(attempt.outcome == "provider_error" for attempt in batch.attempts):
                state = "held back, since some of its calls failed"
            elif wait := submissions.wait(url):
                state = (
                    f"held back by the limit of {DAILY_LIMIT} a day, for {math.ceil(wait / 3600)} h"
                )
            elif dry_run:
                state = "would be sent"
            elif not re.fullmatch(r"[!-~]+", key):
                raise AssayError(
                    f"{KEY_VARIABLE} is not set to a key. Export it, or put it in .env."
                )
            else:
                sent = submissions.send(batch, body_of(plan, batch), url, key)
                state = f"scored {sent.accuracy:.1%}"
            print(plain(f"{batch.entry}, {batch.track}, run {batch.run}: {state}"), flush=True)
    print("Run the workflow to bring the scores into the leaderboard.")
