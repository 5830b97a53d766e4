"""Grade every attempt, and write results/attempts.csv."""

from physassay.workflow import job, tables

if __name__ == "__main__":
    job.main(tables.grade, "cores")
