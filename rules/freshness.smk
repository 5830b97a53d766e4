# Tells Snakemake which files are outdated, since file times cannot.
#
# A file in private/gold/ has a hash of all that it depends on in its name, so it is current if it
# exists. A file in results/work/ has that hash in its first line. Each rule's first input marks
# the rule's own output as outdated where need be, and Snakemake plans the rest.


def renew_unless(pattern, is_current):
    """An input function that names no file. `is_current` gets the output, and any wildcards."""

    def inputs(wildcards):
        name = pattern.format(**wildcards)
        if PLANNING and not is_current(Path(prefixed(name)), *wildcards):
            renew(name)
        return []

    return inputs


def renew_unless_keyed(pattern, expected, beside=tuple):
    """`beside` gives the job's other files, which Snakemake would miss only if a job needed them."""

    def is_current(path, *wildcards):
        header = header_of(path)
        return header and header.key == expected(*wildcards) and all(map(Path.exists, beside()))

    return renew_unless(pattern, is_current)


def renew_unless_stamped(script, name, beside=()):
    """A table or a page has no room for a key, so its job notes that of the graded attempts."""

    def is_current(path):
        header = header_of(WORKSPACE.work / "stamps" / script)
        whole = all(Path(prefixed(other)).exists() for other in (name, *beside))
        return whole and header == keys.stamp(WORKSPACE, EXPECTED.graded)

    return renew_unless(name, is_current)


def needed_by(pattern, *names):
    """An input function for files whose times are no reason to make the output again.

    Snakemake does not look at a job that is downstream of one that runs, and reaches it only through
    inputs that are not ancient. So an output that is renewed needs plain ones. For the same reason
    the answer key and the grading plainly depend on all that lies behind an ancient input.
    """
    return lambda wildcards: [
        name if is_renewed(pattern.format(**wildcards)) else ancient(name) for name in names
    ]


def is_again(files, stage):
    """Whether the user forces a stage of a family's gold, or one that it is made from."""
    earlier = files.needs(stage)
    return is_forced(named(files.path(stage))) or any(is_again(files, s) for s in earlier)


def get_stages(files, stage, output=None):
    """The inputs of a stage. Their times count only if something is to be made again by force."""
    renewed = is_renewed(output or named(files.path(stage)))
    names = {needed: named(files.path(needed)) for needed in files.needs(stage)}
    return [n if renewed or is_again(files, needed) else ancient(n) for needed, n in names.items()]
