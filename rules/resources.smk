# What each kind of job needs, under the names that each scheduler's plugin reads.


def small(plan):
    return resources.Needs()


def of_agent(plan, entry):
    """On a cluster, the job only gathers the attempts of its shards."""
    return resources.agent(plan, entry) if is_local() else resources.tables(plan)


def get_needs(needs, arguments, wildcards):
    """needs(plan, *arguments), with any wildcards in the arguments filled in."""
    return needs(PLAN, *(argument.format(**wildcards) for argument in arguments))


def get_threads(needs, *arguments):
    return lambda wildcards: get_needs(needs, arguments, wildcards).threads


def get_resources(needs, *arguments):
    account = PLAN.config.cluster.account

    def asked(read, always=False):
        def value(wildcards, attempt):
            if always or not is_local():
                return read(resources.on_try(PLAN, get_needs(needs, arguments, wildcards), attempt))

        return value

    return {
        "mem_mb": asked(lambda job: job.mem_mb, always=True),
        "runtime": asked(lambda job: job.runtime, always=True),
        "disk_mb": asked(lambda job: job.disk_mb, always=True),
        "gpu": asked(lambda job: job.gpu),
        "slurm_account": asked(lambda job: account or None),
        "slurm_partition": asked(lambda job: job.partition or None),
        "lsf_project": asked(lambda job: account or None),
        "lsf_queue": asked(lambda job: job.partition or None),
        "lsf_extra": asked(lambda job: f"-gpu num={job.gpu}" if job.gpu else None),
        # For cluster-generic, whose command needs a word even where there is no value.
        "account": asked(lambda job: account or "default"),
        "partition": asked(lambda job: job.partition or "default"),
    }
