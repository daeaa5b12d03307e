"""Run one peer's jobs: a line `[function, arguments]` comes in, and its next round goes out."""

import json
import os
import sys
from importlib import import_module

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # the peers print as they work
peer, jobs = import_module(f"{__package__}.{sys.argv[1]}"), {}
for line in sys.stdin:
    if line not in jobs:
        function, arguments = json.loads(line)
        jobs[line] = getattr(peer, function)(*arguments)
    print(json.dumps(next(jobs[line])), file=replies, flush=True)
