"""Prints what scope-profiler makes of a trace directory or a profile, in nanoseconds, as JSON."""

import json
import sys
from collections import Counter
from pathlib import Path

from scope_profiler import read_h5
from scope_profiler.native_trace import load_traces

source = Path(sys.argv[1])
results = load_traces(str(source)) if source.is_dir() else read_h5(str(source))

regions = {}
for region in results.get_regions():
    calls = region[0]
    regions[region.name] = {
        "calls": int(calls.num_calls),
        "total_ns": int(calls.durations_ns.sum()),
        "min_ns": int(calls.durations_ns.min()),
        "max_ns": int(calls.durations_ns.max()),
        "exclusive_ns": int(calls.exclusive_durations_ns.sum()),
        "file": region.source_file,
        "line": region.source_lineno,
    }
paths = Counter(call["call_path"] for call in results.call_stack())
json.dump({"regions": regions, "paths": paths}, sys.stdout)
