# Makes results/verification.csv. Its inputs are named for this run, so it always runs.

STARTED = time.time_ns()


rule solve_again:
    """Run both solvers again, and compare them with the stored gold."""
    input:
        unpack(get_stored_gold),
    output:
        temp(constrained("results/work/verify/{family}.{key}.jsonl")),
    log:
        "results/logs/verify/{family}.{key}.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(resources.solver, "{family}", "reference")
    resources:
        **get_resources(resources.solver, "{family}", "reference"),
    params:
        script=get_script("solve_again"),
    shell:
        "{params.script} {wildcards.family} {output:q} --given {input.stages:q} --log {log:q}"


rule verification:
    """Gather the digits of agreement."""
    input:
        get_verifications,
    output:
        "results/verification.csv",
    log:
        "results/logs/verification.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(small),
    params:
        script=get_script("verification"),
    shell:
        "{params.script} {output:q} --given {input:q} --log {log:q}"


rule verify:
    """Fail if any gold has drifted."""
    input:
        "results/verification.csv",
    log:
        "results/logs/verify.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(small),
    params:
        script=get_script("verify"),
    shell:
        "{params.script} {input:q} --log {log:q}"
