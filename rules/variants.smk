# Makes each family's variants, and their statements in results/statements/.

GOLD = named(WORKSPACE.gold)


rule draw:
    """Draw the variants of every split."""
    output:
        constrained(f"{GOLD}/{{family}}/variants.{{key}}.json"),
    log:
        "results/logs/draw/{family}.{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(small),
    params:
        script=get_script("draw"),
    shell:
        "{params.script} {wildcards.family} {output:q} --log {log:q}"


rule render:
    """Render the statements."""
    input:
        renew_unless_keyed(STATEMENTS, lambda: EXPECTED.statements, readable_statements),
        get_statement_inputs,
    output:
        STATEMENTS,
    log:
        "results/logs/render.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(resources.tables),
    params:
        script=get_script("render"),
    shell:
        "{params.script} {output:q} --given {input:q} --log {log:q}"
