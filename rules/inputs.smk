# The rules' input and parameter functions.


def get_statement_inputs(wildcards):
    gold = list(map(PLAN.gold, PLAN.families))
    readable = (WORKSPACE.statement(f.family.id, split) for f in gold for split in f.seeds)
    renew_if_missing(STATEMENTS, readable)
    renew_unless_keyed(STATEMENTS, lambda: EXPECTED.statements)
    return [name for files in gold for name in get_stages(files, "statements", STATEMENTS)]


def is_to_be_solved(files, role):
    return is_forced(files, role) or not files.path(role).exists()


def get_solver_inputs(role):
    def inputs(wildcards):
        files = PLAN.gold(wildcards.family)
        found = get_stages(files, role)
        if files.family.problem.program(role).job_per_point:
            points = POINTS.format(role=role, **wildcards)
            found.append(points if is_to_be_solved(files, role) else ancient(points))
        return found

    return inputs


def get_solving_command(script, files, role, options=()):
    # On a cluster every job counts as forced, so there only an existing file of gold tells.
    again = is_forced(files, role) if workflow.is_main_process else files.path(role).exists()
    # A solver's own environment need not hold what physassay needs.
    own = files.family.problem.program(role).conda
    options = [*options, "--again"] if again else options
    return get_command(script, options, own and shlex.quote(sys.executable))


def get_solver_script(role):
    def command(wildcards, input, output):
        given = [name for name in input if name.endswith(".json")]
        return get_solving_command("solve", PLAN.gold(wildcards.family), role, ["--given", *given])

    return command


def get_solver_environment(role=None):
    def environment(wildcards):
        family = PLAN.corpus[wildcards.family]
        own = family.problem.program(role or wildcards.role).conda
        return str(family.folder / own if own else BUNDLED / "envs" / "physassay.yaml")

    return environment


def get_point_inputs(wildcards):
    return [ancient(name) for name in get_stages(PLAN.gold(wildcards.family), wildcards.role)]


def get_point_script(wildcards, output):
    return get_solving_command("solve_point", PLAN.gold(wildcards.family), wildcards.role)


def get_points_left(wildcards):
    files, role = PLAN.gold(wildcards.family), wildcards.role
    if not workflow.is_main_process or not is_to_be_solved(files, role):
        return []
    with reported(WORKSPACE.scratch):
        left = stages.point_jobs(files, role, again=is_forced(files, role))
    names = [POINT.format(point=point, **wildcards) for point in left]
    for name in names:
        renew(name)
    return names


def get_certificate_inputs(wildcards):
    files = PLAN.gold(wildcards.family)
    renew_if_missing(named(files.path("certificate")), [files.path("certificate")])
    return get_stages(files, "certificate")


def get_certificates(wildcards):
    """A fixed problem with no solver gets its certificate from the answer key's own job."""
    gold = list(map(PLAN.gold, PLAN.families))
    renew_if_missing(ANSWER_KEY, (files.path("certificate") for files in gold))
    renew_unless_keyed(ANSWER_KEY, lambda: EXPECTED.answer_key)
    return [named(files.path("certificate")) for files in gold if files.roles]


def get_again(wildcards, output):
    """Forcing certification also reaches the problems that have no job of their own."""
    fixed = (files for files in map(PLAN.gold, PLAN.families) if not files.roles)
    return "--again" if any(is_forced(files, "certificate") for files in fixed) else ""


def get_all_gold(wildcards):
    gold = map(PLAN.gold, PLAN.families)
    return [named(files.path(stage)) for files in gold for stage in files.needs("certificate")]


def get_questions(output):
    """A call waits for all gold to be certified, and new gold alone is no reason to ask again."""
    found = {"statements": STATEMENTS, "answer_key": needed_by(output, ANSWER_KEY)}
    if PLAN.agents:
        found["preflight"] = needed_by(output, PREFLIGHT)
    return found


def get_query_inputs(wildcards):
    name = REPLIES.format(entry=wildcards.entry)
    renew_unless_keyed(name, lambda: EXPECTED.replies(wildcards.entry, agent=False))
    return get_questions(name)


def get_control_inputs(wildcards):
    renew_unless_keyed(CONTROLS, lambda: EXPECTED.controls())
    return ANSWER_KEY


def get_preflight_inputs(wildcards):
    renew_unless_keyed(PREFLIGHT, lambda: EXPECTED.preflight())
    return {"statements": STATEMENTS, "answer_key": needed_by(PREFLIGHT, ANSWER_KEY)}


def get_shard_inputs(wildcards):
    return get_questions(AGENT_REPLIES.format(entry=wildcards.entry))


def get_agent_inputs(wildcards):
    """On one machine, an entry's attempts are a single job."""
    entry, shards = wildcards.entry, []
    name = AGENT_REPLIES.format(entry=entry)
    renew_unless_keyed(name, lambda: EXPECTED.replies(entry, agent=True))
    if workflow.is_main_process and not workflow.local_exec:
        with reported(WORKSPACE.scratch):
            count = resources.shards(PLAN, entry)
        stem = f"results/work/shards/{entry}.{EXPECTED.asked(entry)}"
        shards = [f"{stem}.{number}-of-{count}" for number in range(1, count + 1)]
    return get_questions(name) | {"shards": shards}


@functools.cache
def warn_of_left_out():
    from physassay.workflow import last_run

    with reported(WORKSPACE.scratch):
        last_run.warn_of_left_out(PLAN)


def overlay_folders():
    families = (PLAN.corpus[name] for name in PLAN.families if workflow.is_main_process)
    drawn = (f for f in families if any(part.comparison for part in f.problem.parts.values()))
    return [WORKSPACE.results / "overlays" / family.id for family in drawn]


def get_replies(wildcards):
    if workflow.is_main_process:
        warn_of_left_out()
    renew_unless_keyed(GRADED, lambda: EXPECTED.graded)
    renew_if_missing(GRADED, [prefixed("results/attempts.csv"), *overlay_folders()])
    return [
        *expand(REPLIES, entry=PLAN.without_tools),
        *expand(AGENT_REPLIES, entry=PLAN.agents),
        CONTROLS,
    ]


def get_preflight(wildcards):
    return [PREFLIGHT] if PLAN.agents else []


def get_graded(wildcards):
    renew_if_missing(SCORES, map(prefixed, [SCORES, *BESIDE_LEADERBOARD]))
    return GRADED


def get_stored_gold(wildcards):
    files = PLAN.gold(wildcards.family)
    stages = [named(files.path(stage)) for stage in files.needs("certificate")]
    return {"stages": stages, "certificate": named(files.path("certificate"))}


def get_verifications(wildcards):
    renew("results/verification.csv")
    solved = (name for name in PLAN.families if not PLAN.corpus[name].problem.fixed)
    return [f"results/work/verify/{name}.{STARTED:x}.jsonl" for name in solved]
