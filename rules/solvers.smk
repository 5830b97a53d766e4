# One rule for each of a family's programs. The gold is no input of the check or of the referees.


def add_solver_rule(program):
    """With update(), a job that fails or is interrupted leaves the earlier values in place."""

    rule:
        """Run one of a family's programs."""
        name:
            program
        input:
            functools.partial(get_solver_inputs, program),
        output:
            update(constrained(f"{GOLD}/{{family}}/{program}.{{key}}.json")),
        log:
            f"results/logs/{program}/{{family}}.{{key}}.log",
        conda:
            functools.partial(get_solver_environment, program)
        threads: get_threads(resources.solver, "{family}", program)
        resources:
            **get_resources(resources.solver, "{family}", program),
        params:
            script=functools.partial(get_solver_script, program),
        shell:
            f"{{params.script}} {program} {{wildcards.family}} {{output:q}} --log {{log:q}}"


for program in ("reference", "check", "traps", "figures", "witnesses", "referees"):
    add_solver_rule(program)
