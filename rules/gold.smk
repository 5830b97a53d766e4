# Solves single points, certifies the programs' values, and gathers the answer key.

CERTIFICATE = f"{named(WORKSPACE.certificates)}/{{family}}/certificate.{{key}}.json"
POINT = "results/work/points/{family}/{role}.{key}.{point}.done"
POINTS = "results/work/points/{family}/{role}.{key}.all"


rule solve_point:
    """Solve one point of a solver that has `job_per_point`. Its result goes to private/scratch/."""
    input:
        get_point_inputs,
    output:
        temp(constrained(POINT)),
    log:
        "results/logs/solve_point/{family}.{role}.{key}.{point}.log",
    conda:
        lambda wildcards: get_solver_environment(wildcards.role, wildcards)
    threads: get_threads(resources.solver, "{family}", "{role}")
    resources:
        **get_resources(resources.solver, "{family}", "{role}"),
    params:
        script=get_point_script,
    shell:
        "{params.script} {wildcards.role} {wildcards.family} {wildcards.point} {output:q}"
        " --log {log:q}"


rule solved_points:
    """Wait for the points that are left. So a solver's own rule always has the same inputs."""
    input:
        get_points_left,
    output:
        temp(constrained(POINTS)),
    log:
        "results/logs/solved_points/{family}.{role}.{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(small),
    shell:
        "touch {output:q} 2> {log:q}"


rule certify:
    """Show that the gold is right and the challenge is fair, or stop the run."""
    input:
        renew_unless(CERTIFICATE, lambda path, *wildcards: path.exists()),
        lambda wildcards: get_stages(PLAN.gold(wildcards.family), "certificate"),
    output:
        constrained(CERTIFICATE),
    log:
        "results/logs/certify/{family}.{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(small),
    params:
        script=get_script("certify"),
    shell:
        "{params.script} {wildcards.family} {output:q} --given {input:q} --log {log:q}"


rule answer_key:
    """Gather the certificates, and certify the fixed problems that have no solver."""
    input:
        renew_unless_keyed(ANSWER_KEY, lambda: EXPECTED.answer_key, all_certificates),
        certificates=get_certificates,
        stages=get_all_gold,
    output:
        ANSWER_KEY,
    log:
        "results/logs/answer_key.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    resources:
        **get_resources(resources.tables),
    params:
        script=get_script("answer_key"),
        again=get_again,
    shell:
        "{params.script} {output:q} {params.again} --given {input.certificates:q} --log {log:q}"


rule gold:
    """Certify every family, and call no model."""
    input:
        ANSWER_KEY,
        STATEMENTS,
        get_all_gold,
