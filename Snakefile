# From an author's code to a leaderboard. Run: snakemake --cores 16 results/leaderboard.csv


include: "rules/internals.smk"
include: "rules/common.smk"
include: "rules/freshness.smk"
include: "rules/inputs.smk"
include: "rules/resources.smk"
include: "rules/variants.smk"
include: "rules/solvers.smk"
include: "rules/gold.smk"
include: "rules/query.smk"
include: "rules/agents.smk"
include: "rules/tables.smk"
include: "rules/report.smk"
include: "rules/verify.smk"
include: "rules/progress.smk"


rule all:
    default_target: True
    input:
        "results/leaderboard.csv",
        "results/report/index.html",
        "results/public/index.html",
        PUBLISHED,
