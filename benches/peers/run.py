"""Runs one peer on one job, within limits: run.py KIND PEER BUDGET INPUT OUTPUT.

KIND names a module here whose PEERS maps names to functions from a job to a cell.
"""

import dataclasses
import importlib
import json
import os
import resource
import signal
import sys
from pathlib import Path

from cell import SECONDS_LIMIT


def main(kind: str, peer: str, budget: str, source: str, output: str) -> None:
    for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
        os.environ[f"{pool}_NUM_THREADS"] = "1"
    if sys.platform == "linux":
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    # With no handler, the alarm ends the process even inside native code.
    signal.alarm(SECONDS_LIMIT)
    job = json.loads(Path(source).read_text()) | {"budget": float(budget)}
    cell = importlib.import_module(kind).PEERS[peer](job)
    Path(output).write_text(json.dumps(dataclasses.asdict(cell), allow_nan=False))
    # Freeing a large circuit object by object takes seconds.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
