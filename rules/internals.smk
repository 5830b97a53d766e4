# The only file that uses parts of Snakemake which its manual does not promise.
# tests/workflow/test_internals.py tries each of them.

import functools
import json
import logging
import os
from pathlib import Path

from snakemake.common.configfile import load_configfile
from snakemake.settings.types import DeploymentMethod

PLANNING = workflow.is_main_process  # a job on a cluster reads the rules too, but plans nothing
CONFIG_FILES = {Path(path): load_configfile(path) for path in workflow.configfiles}
DEPLOYED = bool(workflow.deployment_settings.deployment_method)
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
prefixed = workflow.modifier.path_modifier.replace_prefix

# On a cluster every job counts as forced, so this variable tells it what the user has forced.
FORCED = "PHYSASSAY_FORCED"
if PLANNING:
    os.environ[FORCED] = ""


envvars:
    FORCED,


def is_local():
    return workflow.local_exec


@functools.cache
def get_forced():
    """The rules and the files that the user forces."""
    if PLANNING and not os.environ[FORCED]:
        names = [*(forced.name for forced in workflow.dag.forcerules), *workflow.dag.forcefiles]
        os.environ[FORCED] = json.dumps(names).encode().hex()  # no shell can garble this
    names = set(json.loads(bytes.fromhex(os.environ[FORCED])))
    return [forced for forced in workflow.rules if forced.name in names], names


def is_forced(name):
    forced_rules, names = get_forced()
    return prefixed(name) in names or any(r.is_producer(prefixed(name)) for r in forced_rules)


def renew(name):
    """Have Snakemake make a file again, whatever its time."""
    get_forced()  # from here on, Snakemake's list is no longer the user's alone
    workflow.dag.forcefiles.add(prefixed(name))


def is_renewed(name):
    return prefixed(name) in workflow.dag.forcefiles or is_forced(name)


def get_jobs():
    """The number, rule, wildcards and log of each job to run. A user's own rule has no log here."""
    for job in workflow.dag.needrun_jobs():
        ours = Path(str(job.rule.snakefile)).parent == BUNDLED / "rules" and job.log
        log = Path(job.log[0]) if ours else None
        yield workflow.dag.jobid(job), job.rule.name, dict(job.wildcards_dict), log


def is_verbose():
    return workflow.output_settings.verbose


def is_screen_chosen():
    """Whether the user has said what Snakemake should print."""
    return bool(workflow.output_settings.printshellcmds or workflow.output_settings.quiet)


def listen(hear):
    """Pass each message for the screen to hear(event, job, text), which says whether it shows."""
    stopping = ("Terminating processes", "Will exit after finishing currently running jobs (sch")
    events = {"job_info": "started", "job_finished": "finished", "job_error": "failed"}

    def offer(screen, record):
        event, text = str(getattr(record, "event", None) or "").lower(), record.getMessage()
        job = getattr(record, "jobid", None) or getattr(record, "job_id", 0)
        if record.levelno >= logging.ERROR:
            return hear(events.get(event, "error"), job, screen.format(record))
        if text.startswith(stopping):
            return hear("stopping", job, text)
        # An output that did not exist before its job failed cannot be restored.
        warns = record.levelno >= logging.WARNING and not text.startswith("Cannot restore")
        return hear("warning" if warns and not event else events.get(event, "other"), job, text)

    handlers = logging.getLogger("snakemake.logging").handlers
    screens = [handler for handler in handlers if handler.name == "DefaultStreamHandler"]
    for screen in screens:
        screen.filters.insert(0, functools.partial(offer, screen))
    return bool(screens)
