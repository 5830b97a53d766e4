# Makes the tables in results/ from the replies and the certificates.


rule grade:
    """Grade each distinct answer once."""
    input:
        get_replies,
        get_certificates,
        get_statements,
        shown(PLAN.stamp),
    output:
        "results/attempts.csv",
        "results/work/graded.jsonl",
    log:
        "results/logs/grade.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_grading)
    resources:
        **get_resources(of_grading),
    params:
        script=get_script("grade.py"),
    shell:
        "{params.script} {threads} --log {log:q}"


rule tabulate:
    """Write the leaderboard, the disputes and the effects of errata."""
    input:
        "results/work/graded.jsonl",
        "results/attempts.csv",
        get_certificates,
    output:
        report("results/leaderboard.csv", category="Leaderboard"),
        expand("results/{name}", name=freshness.TABULATED),
    log:
        "results/logs/tabulate.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_tables)
    resources:
        **get_resources(of_tables),
    params:
        script=get_script("tabulate.py"),
    shell:
        "{params.script} --log {log:q}"
