"""Write results/verification.csv."""

from physassay.workflow import job, tables

if __name__ == "__main__":
    job.main(tables.collect_verification, "inputs*")
