"""Write results/tables/, as CSV, Markdown and LaTeX."""

from physassay.workflow import job, publishing

if __name__ == "__main__":
    job.main(publishing.tables)
