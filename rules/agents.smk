# Runs agents in their sandboxes. Each step goes to private/responses/, as in query.smk.

AGENT_REPLIES = "results/work/agents/{entry}.jsonl"


rule preflight:
    """Stop the run, before any entry spends anything, if an agent cannot be confined."""
    input:
        renew_unless_keyed(PREFLIGHT, EXPECTED.preflight),
        statements=STATEMENTS,
        answer_key=needed_by(PREFLIGHT, ANSWER_KEY),
    output:
        PREFLIGHT,
    log:
        "results/logs/preflight.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(small),
    params:
        script=get_script("preflight"),
    shell:
        "{params.script} {output:q} "
        "--statements {input.statements:q} --answer-key {input.answer_key:q} --log {log:q}"


rule agent_shard:
    """On a cluster, run as many of an entry's attempts as fit in one job's time."""
    input:
        needed_by(AGENT_REPLIES, PREFLIGHT),
        statements=STATEMENTS,
        answer_key=needed_by(AGENT_REPLIES, ANSWER_KEY),
    output:
        temp(constrained(r"results/work/shards/{entry}.{key}.{shard,\d+-of-\d+}")),
    log:
        "results/logs/agent/{entry}.{key}.{shard}.log",
    wildcard_constraints:
        entry=ENTRY,
    localrule: AGENTS_STAY
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(resources.agent, "{entry}")
    resources:
        **get_resources(resources.agent, "{entry}"),
    params:
        script=get_script("agent_shard"),
    shell:
        "{params.script} {wildcards.entry:q} {threads} {wildcards.shard} {output:q} "
        "--statements {input.statements:q} --answer-key {input.answer_key:q} --log {log:q}"


use rule agent_shard as agent_shard_served with:
    wildcard_constraints:
        entry=SERVED,
    localrule: False


ruleorder: agent_shard_served > agent_shard


rule agent:
    """Run one entry's attempts that the store does not hold, or gather those of its shards."""
    input:
        renew_unless_keyed(AGENT_REPLIES, lambda entry: EXPECTED.replies(entry, agent=True)),
        needed_by(AGENT_REPLIES, PREFLIGHT),
        get_shards,
        statements=STATEMENTS,
        answer_key=needed_by(AGENT_REPLIES, ANSWER_KEY),
    output:
        AGENT_REPLIES,
    log:
        "results/logs/agent/{entry}.log",
    wildcard_constraints:
        entry=ENTRY,
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_agent, "{entry}")
    resources:
        **get_resources(of_agent, "{entry}"),
    params:
        script=get_script("agent"),
        cores=lambda wildcards, output, threads: threads if is_local() else 0,
    shell:
        "{params.script} {wildcards.entry:q} {params.cores} {output:q} "
        "--statements {input.statements:q} --answer-key {input.answer_key:q} --log {log:q}"
