# Needs every certificate. Replies go to private/responses/, which is no rule's output.


rule query:
    """Ask one entry whatever the store cannot answer."""
    input:
        get_certificates,
        get_statements,
        get_preflight,
    output:
        "results/work/replies/{entry}.{key}.jsonl",
    log:
        "results/logs/query/{entry}.{key}.log",
    localrule: QUERIES_STAY
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_query)
    resources:
        **get_resources(of_query),
    params:
        script=get_script("query.py"),
    shell:
        "{params.script} {wildcards.entry:q} {output:q} --log {log:q}"


# A server needs a node with GPUs, and no internet.
use rule query as query_served with:
    wildcard_constraints:
        entry=SERVED,
    localrule: False


ruleorder: query_served > query


rule controls:
    """Answer as the three controls."""
    input:
        get_certificates,
    output:
        "results/work/controls.{key}.jsonl",
    log:
        "results/logs/controls/{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_tables)
    resources:
        **get_resources(of_tables),
    params:
        script=get_script("controls.py"),
    shell:
        "{params.script} {output:q} --log {log:q}"
