"""Write results/public/, the report that holds scores only."""

from physassay.workflow import job, publishing

if __name__ == "__main__":
    job.main(publishing.public)
