"""A driver profiled with scope-profiler, over Fortran kernels profiled with scope.

It writes python.h5 and traces/, for `scope-import traces --merge python.h5`. With --merged,
scope-profiler joins the two halves itself, into merged.h5.
"""

import math
import sys
from pathlib import Path

from native import kernels
from scope_profiler import ProfileManager


def main(merged: bool) -> None:
    Path("traces").mkdir(exist_ok=True)
    ProfileManager.setup(file_path="merged.h5" if merged else "python.h5")
    kernels.start("traces/kernels")

    for _ in range(5):
        with ProfileManager.region("python:step"):
            total = kernels.series(100_000)
    print(f"{math.sqrt(6 * total):.4f}")

    # The trace must exist before scope-profiler looks for it.
    kernels.finish()
    ProfileManager.finalize(native_traces="traces" if merged else None)


if __name__ == "__main__":
    main(merged="--merged" in sys.argv)
