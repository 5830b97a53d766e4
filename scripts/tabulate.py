"""Write results/leaderboard.csv and the other tables."""

from physassay.workflow import job, tables

if __name__ == "__main__":
    job.main(tables.tabulate)
