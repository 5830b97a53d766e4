# Makes each family's variants, and their statements in results/statements/.


rule draw:
    """Draw the variants of every split."""
    output:
        "private/gold/{family}/variants.{key}.json",
    log:
        "results/logs/draw/{family}.{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("draw.py"),
    shell:
        "{params.script} {wildcards.family} {output:q} --log {log:q}"


rule render:
    """Render the statements."""
    input:
        get_gold_inputs("statements"),
    output:
        "results/work/statements/{family}.{key}.json",
    log:
        "results/logs/render/{family}.{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("render.py"),
    shell:
        "{params.script} {wildcards.family} {output:q} --log {log:q}"
