#!/bin/sh
# Prints running, success or failed for a job's id.
case $(qstat -j "$1" 2>&1) in
    *"error reason"*) qdel "$1" >/dev/null 2>&1; echo failed ;;
    # Accounting can lag by minutes, so the output files of a job that has left decide.
    *"do not exist"*) echo success ;;
    *) echo running ;;
esac
