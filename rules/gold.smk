# Makes private/gold/: both solvers' values, the traps' values and the certificates.


rule reference:
    """Compute the gold."""
    input:
        get_gold_inputs("reference"),
    output:
        "private/gold/{family}/reference.{key}.json",
    log:
        "results/logs/reference/{family}.{key}.log",
    conda:
        get_solver_environment("reference")
    threads: get_threads(of_solver("reference"))
    resources:
        **get_resources(of_solver("reference")),
    params:
        script=get_script("solve.py", solver="reference"),
    shell:
        "{params.script} reference {wildcards.family} {output:q} --log {log:q}"


rule check:
    """Compute it again by the second method. The gold is not an input."""
    input:
        get_gold_inputs("check"),
    output:
        "private/gold/{family}/check.{key}.json",
    log:
        "results/logs/check/{family}.{key}.log",
    conda:
        get_solver_environment("check")
    threads: get_threads(of_solver("check"))
    resources:
        **get_resources(of_solver("check")),
    params:
        script=get_script("solve.py", solver="check"),
    shell:
        "{params.script} check {wildcards.family} {output:q} --log {log:q}"


rule traps:
    """Compute the tempting wrong answers."""
    input:
        get_gold_inputs("traps"),
    output:
        "private/gold/{family}/traps.{key}.json",
    log:
        "results/logs/traps/{family}.{key}.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_solver("traps"))
    resources:
        **get_resources(of_solver("traps")),
    params:
        script=get_script("solve.py"),
    shell:
        "{params.script} traps {wildcards.family} {output:q} --log {log:q}"


rule figures:
    """Draw each variant's figures. They are stored, so that a clone sends the same bytes."""
    input:
        get_gold_inputs("figures"),
    output:
        "private/gold/{family}/figures.{key}.json",
    log:
        "results/logs/figures/{family}.{key}.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_solver("figures"))
    resources:
        **get_resources(of_solver("figures")),
    params:
        script=get_script("solve.py"),
    shell:
        "{params.script} figures {wildcards.family} {output:q} --log {log:q}"


rule witnesses:
    """Compute the other answers that must pass."""
    input:
        get_gold_inputs("witnesses"),
    output:
        "private/gold/{family}/witnesses.{key}.json",
    log:
        "results/logs/witnesses/{family}.{key}.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_solver("witnesses"))
    resources:
        **get_resources(of_solver("witnesses")),
    params:
        script=get_script("solve.py"),
    shell:
        "{params.script} witnesses {wildcards.family} {output:q} --log {log:q}"


rule certify:
    """Show that the gold is right and the challenge is fair, or stop the run."""
    input:
        get_gold_inputs("certificate"),
    output:
        "private/gold/{family}/certificate.{key}.json",
    log:
        "results/logs/certify/{family}.{key}.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("certify.py"),
    shell:
        "{params.script} {wildcards.family} {output:q} --log {log:q}"


rule gold:
    """Certify every family, and call no model."""
    input:
        get_certificates,
        get_statements,
