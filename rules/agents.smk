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
    conda:
        "../envs/physassay.yaml"
    params:
        script=get_script("preflight.py"),
    shell:
        "{params.script} {output:q} --log {log:q}"


rule agent:
    """Run one entry's attempts that the store does not hold."""
    input:
        get_certificates,
        get_statements,
        get_preflight,
    output:
        "results/work/agents/{entry}.{key}.jsonl",
    log:
        "results/logs/agent/{entry}.{key}.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_agent_resource("threads")
    resources:
        mem_mb=get_agent_resource("mem_mb"),
        disk_mb=get_agent_resource("disk_mb"),
        runtime=get_agent_resource("runtime"),
    params:
        script=get_script("agent.py"),
    shell:
        "{params.script} {wildcards.entry:q} {threads} {output:q} --log {log:q}"
