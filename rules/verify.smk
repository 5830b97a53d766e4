# Makes results/verification.csv. Its inputs are named for this run, so it always runs.


rule solve_again:
    """Run both solvers again, and compare them with the stored gold."""
    input:
        get_gold("certificate"),
        get_gold_inputs("certificate"),
    output:
        temp("results/work/verify/{family}.{started}.jsonl"),
    log:
        "results/logs/verify/{family}.{started}.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_solver("reference"))
    resources:
        **get_resources(of_solver("reference")),
    params:
        script=get_script("verify.py"),
    shell:
        "{params.script} {wildcards.family} {output:q} --log {log:q}"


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
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("verification.py"),
    shell:
        "{params.script} {input:q} --log {log:q}"


rule verify:
    """Fail if any gold has drifted."""
    input:
        "results/verification.csv",
    log:
        "results/logs/verify.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("drift.py"),
    shell:
        "{params.script} --log {log:q}"
