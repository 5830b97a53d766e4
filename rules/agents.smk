# Runs agents in their sandboxes. Each step goes to private/responses/, as in query.smk.


rule preflight:
    """Stop the run, before any entry spends anything, if an agent cannot be confined."""
    input:
        get_certificates,
        get_statements,
    output:
        "results/work/preflight.{key}",
    log:
        "results/logs/preflight/{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("preflight.py"),
    shell:
        "{params.script} {output:q} --log {log:q}"


rule agent_shard:
    """On a cluster, run as many of an entry's attempts as fit in one job's time."""
    input:
        get_certificates,
        get_statements,
        get_preflight,
    output:
        temp("results/work/shards/{entry}.{key}.{shard}"),
    log:
        "results/logs/agent/{entry}.{key}.{shard}.log",
    localrule: AGENTS_STAY
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_shard)
    resources:
        **get_resources(of_shard),
    params:
        script=get_script("agent_shard.py"),
    shell:
        "{params.script} {wildcards.entry:q} {threads} {wildcards.shard} {output:q} --log {log:q}"


use rule agent_shard as agent_shard_served with:
    wildcard_constraints:
        entry=SERVED,
    localrule: False


ruleorder: agent_shard_served > agent_shard


rule agent:
    """Run one entry's attempts that the store does not hold, or gather those of its shards."""
    input:
        get_shards,
        get_certificates,
        get_statements,
        get_preflight,
    output:
        "results/work/agents/{entry}.{key}.jsonl",
    log:
        "results/logs/agent/{entry}.{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_agent)
    resources:
        **get_resources(of_agent),
    params:
        script=get_script("agent.py"),
        cores=lambda wildcards, output, threads: threads * workflow.local_exec,
    shell:
        "{params.script} {wildcards.entry:q} {params.cores} {output:q} --log {log:q}"
