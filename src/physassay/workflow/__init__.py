"""What the rules call: the plan of a run, and one function for each step. No Snakemake here."""
