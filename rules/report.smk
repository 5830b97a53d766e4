# Makes the tables and figures for a paper, and the two reports.

TABLES = (
    *("leaderboard", "comparisons", "families_needed", "gaps", "pass_at_k", "by_field"),
    *("by_research_type", "by_metadata", "entries", "coverage", "grid", "checkpoints", "cost"),
    *("outcomes", "traps"),
)
FIGURES = ("accuracy", "carryover", "consistency", "cost", "tokens", "grid", "coverage")
PUBLISHED = [
    *expand("results/tables/{name}.{suffix}", name=TABLES, suffix=("csv", "md", "tex")),
    *expand("results/figures/{name}.{suffix}", name=FIGURES, suffix=("svg", "pdf")),
    *expand("results/work/{name}.json", name=("tables", "figures", "scores")),
    "results/provenance.json",
]


rule tables:
    """Write each table as CSV, Markdown and LaTeX."""
    input:
        "results/work/graded.jsonl",
        "results/work/scores.json",
    output:
        [report(f"results/tables/{name}.csv", category="Tables") for name in TABLES],
        expand("results/tables/{name}.{suffix}", name=TABLES, suffix=("md", "tex")),
        "results/work/tables.json",
    log:
        "results/logs/tables.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_tables)
    resources:
        **get_resources(of_tables),
    params:
        script=get_script("paper_tables.py"),
    shell:
        "{params.script} --log {log:q}"


rule paper_figures:
    """Draw each figure as SVG and PDF."""
    input:
        "results/work/tables.json",
    output:
        [report(f"results/figures/{name}.svg", category="Figures") for name in FIGURES],
        expand("results/figures/{name}.pdf", name=FIGURES),
        "results/work/figures.json",
    log:
        "results/logs/paper_figures.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("figures.py"),
    shell:
        "{params.script} --log {log:q}"


rule report_data:
    """Gather the statements, attempts and conversations."""
    input:
        get_certificates,
        get_statements,
        "results/work/graded.jsonl",
    output:
        "results/report/data/index.js",
    log:
        "results/logs/report_data.log",
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(of_tables)
    resources:
        **get_resources(of_tables),
    params:
        script=get_script("report_data.py"),
    shell:
        "{params.script} --log {log:q}"


rule report_pages:
    """Write the report, which shows gold and transcripts."""
    input:
        "results/report/data/index.js",
        PUBLISHED,
    output:
        "results/report/index.html",
    log:
        "results/logs/report_pages.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("report.py"),
    shell:
        "{params.script} --log {log:q}"


rule public:
    """Write the report that holds scores only."""
    input:
        PUBLISHED,
    output:
        "results/public/index.html",
    log:
        "results/logs/public.log",
    localrule: True
    conda:
        "../envs/physassay.yaml"
    threads: get_threads(small)
    resources:
        **get_resources(small),
    params:
        script=get_script("public.py"),
    shell:
        "{params.script} --log {log:q}"
