"""Fail if results/verification.csv shows any drift."""

from physassay.workflow import job, tables

if __name__ == "__main__":
    job.main(tables.judge_verification)
