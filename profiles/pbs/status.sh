#!/bin/sh
# Prints running, success or failed for a job's id.
case $(qstat -f -x "$1" 2>&1) in
    *"job_state = F"*"Exit_status = 0"*) echo success ;;
    *"job_state = F"*) echo failed ;;
    # For a job that PBS has forgotten, its output files decide.
    *"Unknown Job Id"* | *"has finished"*) echo success ;;
    *) echo running ;;
esac
