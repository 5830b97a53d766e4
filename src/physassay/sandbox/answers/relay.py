"""The first process of a grading container. It passes each line of input to the warm process."""

import json
import os
import select
import sys
import threading

from physassay.sandbox.answers.process import WarmProcess
from physassay.sandbox.answers.protocol import IN_CONTAINER, Job, Limits


def _end_with_input() -> None:
    """Even in the middle of a job. The container ends with its first process."""
    hung_up = select.poll()
    hung_up.register(sys.stdin, 0)
    hung_up.poll()
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_input, daemon=True).start()
    warm = WarmProcess(IN_CONTAINER)
    print("ready", flush=True)
    for line in sys.stdin:
        job, limits = json.loads(line)
        print(json.dumps(vars(warm.run(Job(**job), Limits(**limits)))), flush=True)


if __name__ == "__main__":
    main()
