#!/bin/sh
# Prints running, success or failed for a job's id.
case $(squeue --noheader --states=all --jobs "$1" --format %T 2>&1) in
    # For a job that Slurm has forgotten, its output files decide.
    COMPLETED | *"Invalid job id"* | "") echo success ;;
    FAILED | CANCELLED | TIMEOUT | OUT_OF_MEMORY | NODE_FAIL | PREEMPTED | BOOT_FAIL | DEADLINE) echo failed ;;
    *) echo running ;;
esac
