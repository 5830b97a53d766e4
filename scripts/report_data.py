"""Write the statements, attempts and conversations that the report loads."""

from physassay.workflow import job, publishing

if __name__ == "__main__":
    job.main(publishing.report_data)
