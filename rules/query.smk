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
    conda:
        "../envs/physassay.yaml"
    params:
        script=get_script("query.py"),
    shell:
        "{params.script} {wildcards.entry:q} {output:q} --log {log:q}"


rule controls:
    """Answer as the three controls."""
    input:
        get_certificates,
    output:
        "results/work/controls.{key}.jsonl",
    log:
        "results/logs/controls/{key}.log",
    conda:
        "../envs/physassay.yaml"
    params:
        script=get_script("controls.py"),
    shell:
        "{params.script} {output:q} --log {log:q}"
