"""Write the pages of results/report/."""

from physassay.workflow import job, publishing

if __name__ == "__main__":
    job.main(publishing.report)
