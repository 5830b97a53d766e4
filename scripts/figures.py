"""Draw results/figures/, as SVG and PDF."""

from physassay.workflow import job, publishing

if __name__ == "__main__":
    job.main(publishing.figures)
