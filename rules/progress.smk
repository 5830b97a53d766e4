# Shows progress in place of Snakemake's messages, and ends a failed run with its cause.

LEADERBOARD = Path(prefixed("results/leaderboard.csv"))
LEADERBOARD_BEFORE = LEADERBOARD.exists() and LEADERBOARD.stat().st_mtime_ns
WATCHES = []


def describe_job(job):
    from physassay.workflow.progress import WatchedJob

    ours = Path(str(job.rule.snakefile)).parent == BUNDLED / "rules" and job.log
    name = " ".join([job.rule.name, *list(job.wildcards or [])[:1]])
    return WatchedJob(name, Path(job.log[0]) if ours else None)


def start_watching(logs):
    from physassay.workflow.progress import Watch

    settings, dag = workflow.output_settings, workflow.dag
    if settings.verbose or not logs:
        return
    passive = bool(settings.printshellcmds or settings.quiet)
    for handler in logging.getLogger("snakemake.logging").handlers:
        if handler.name == "DefaultStreamHandler":
            jobs = {dag.jobid(job): describe_job(job) for job in dag.needrun_jobs()}
            watch = Watch(jobs, handler, shown(Path(logs[0])), passive)
            WATCHES.append(watch)
            atexit.register(watch.finish)  # a workspace's own hooks may replace those below
            watch.start()


def stop_watching():
    for watch in WATCHES:
        watch.finish()


def start_forks():
    from physassay.workflow import forks

    plain = workflow.local_exec and not workflow.deployment_settings.deployment_method
    if plain and sum("family" in job.wildcards_dict for job in workflow.dag.needrun_jobs()) > 2:
        forks.start()


def note_start():
    from physassay.workflow import keys

    with reported(WORKSPACE.scratch):
        keys.note_start(PLAN)


onstart:
    note_start()
    start_forks()
    start_watching(log)


onerror:
    stop_watching()


onsuccess:
    stop_watching()
    if LEADERBOARD.exists() and LEADERBOARD.stat().st_mtime_ns != LEADERBOARD_BEFORE:
        print_leaderboard(LEADERBOARD)
