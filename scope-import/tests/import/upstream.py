"""Drives scope-profiler, through its public API, for upstream.rs."""

# mypy: allow-untyped-defs, allow-untyped-calls

import asyncio
import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import h5py
import numpy as np
import scope_profiler
from scope_profiler import ProfileManager, native_trace

region = ProfileManager.profile_region

C_PROGRAM = """#include "scope_profiler.h"
int main(void) {
    sp_init("c", 0);
    int c = sp_region("c");
    sp_begin(c); sp_begin(c); sp_end(c); sp_end(c);
    sp_finalize();
}"""


def numbers(*inputs):
    """Prints calls, total, exclusive, min and max for each region of each input."""

    def of_region(ranks):
        def nanoseconds(name):
            return [round(getattr(rank, name) * 1e9) for rank in ranks]

        sums = [sum(nanoseconds(name)) for name in ("total_duration", "total_exclusive_duration")]
        extremes = [min(nanoseconds("min_duration")), max(nanoseconds("max_duration"))]
        return [sum(rank.num_calls for rank in ranks), *sums, *extremes]

    def of_input(path):
        run = (
            scope_profiler.read_h5(path) if path.endswith(".h5") else native_trace.load_traces(path)
        )
        found = {each.name: of_region(each.regions.values()) for each in run.get_regions()}
        if path.endswith(".h5") and run.has_event_data:
            # Without the stored exclusive times, upstream has to nest the events itself.
            with edited(path, "bare.h5") as file:
                file["rank_region_index/exclusive_totals"][:] = -1
            bare = scope_profiler.read_h5("bare.h5").get_regions()
            assert found == {each.name: of_region(each.regions.values()) for each in bare}, path
        return found

    print(json.dumps({path: of_input(path) for path in inputs}))


def same_import(traces, ours):
    """Checks that our profile has the types and values of upstream's own import."""
    options = ["-q", "--label", traces, "-o", "theirs.h5"]
    subprocess.run(["scope-profiler", "import-native", traces, *options], check=True)
    with h5py.File("theirs.h5") as theirs, h5py.File(ours) as file:
        assert dict(theirs.attrs) == dict(file.attrs)
        assert theirs["metadata"].attrs.items() <= file["metadata"].attrs.items()
        for data in (data for group in theirs.values() for data in group.values()):
            assert (file[data.name].dtype, file[data.name].shape) == (data.dtype, data.shape)
        for (exact, moments), (own, own_moments) in zip(rows(theirs), rows(file), strict=True):
            assert exact == own, exact[:2]
            assert np.allclose(moments, own_moments, rtol=1e-12), exact[:2]


def rows(file):
    """The index by rank and name, with events in place of offsets, and the floats apart."""
    index = {name: data[:].tolist() for name, data in file["rank_region_index"].items()}
    found = []
    for row, first in enumerate(index["event_offsets"]):
        events = slice(first, first + index["event_counts"][row])
        *integers, mean, m2 = index["summary_statistics"][row]
        exact = [index["ranks"][row], file["region_table/names"][index["region_ids"][row]]]
        exact += [column[events].tolist() for column in file["events"].values()]
        texts = ("source_files", "source_lines", "source_texts", "tags", "event_metadata")
        found.append((exact + integers + [index[name][row] for name in texts], [mean, m2]))
    return sorted(found)


def chunked(source):
    """Copies a profile with chunked times: plainly, with the newest index, and with a gap."""
    for name in ("chunks", "latest", "sparse"):
        version = "v110" if name == "latest" else "earliest"
        with h5py.File(shutil.copy(source, f"{name}.h5"), "a", libver=(version, "v110")) as file:
            for column in ("events/start_deltas", "events/durations"):
                numbers = file[column][:]
                del file[column]
                data = file.create_dataset(
                    column, numbers.shape, "i8", chunks=(300,), fillvalue=numbers[300]
                )
                # The later ones first, so that their order in the file is not that of the calls.
                data[30_000:] = numbers[30_000:]
                data[600:30_000] = numbers[600:30_000]
                data[:300] = numbers[:300]
                if name != "sparse":
                    data[300:600] = numbers[300:600]


def threads(path):
    print(*(thread.name for thread in scope_profiler.read_h5(path).threads[0]))


def kept(driver, merged):
    """Checks that what only the driver knows is in the merged profile."""
    with h5py.File(driver) as before, h5py.File(merged) as after:
        for name in ("rank0/counters", "task_table/coro_name", "thread_table/cpu_ns"):
            assert np.array_equal(after[name][: len(before[name])], before[name][:]), name
        assert before["metadata"].attrs.items() <= after["metadata"].attrs.items()
    before, after = (scope_profiler.read_h5(path) for path in (driver, merged))
    for name in ("task", "inner"):
        old, new = (run.get_region(name).regions[0] for run in (before, after))
        assert np.array_equal(old.await_times_ns, new.await_times_ns) and old.await_times_ns.all()
        assert np.array_equal(old.task_ids, new.task_ids)
        assert old.source_text == new.source_text != ""


def edited(source, copy):
    return h5py.File(shutil.copy(source, copy), "a")


def work():
    with region("worker"):
        sum(range(100))


async def task():
    with region("task"):
        await asyncio.sleep(0)
        with region("inner"):
            await asyncio.sleep(0)


async def tasks():
    await asyncio.gather(task(), task())


def drive(name, **options):
    """Records a profile, and returns the first start of each region."""
    ProfileManager.setup(file_path=f"{name}.h5", replace=True, **options)
    with region("main"):
        for _ in range(2):
            with region("step"):
                sum(range(100))
        if options.get("track_async"):
            WORKER.start()
            WORKER.join()
            asyncio.run(tasks())
    ProfileManager.finalize(verbose=False)
    run = scope_profiler.read_h5(f"{name}.h5")
    regions = [] if name == "aggregate" else run.get_regions()
    return {each.name: int(each.regions[0].start_times_ns[0]) for each in regions}


def record():
    """Writes each kind of profile, and prints what a native trace needs to nest in them."""
    concurrent = {"track_threads": True, "track_async": True, "capture_region_source": True}
    facts = {
        "plain": drive("plain"),
        "gzip": drive("gzip", hdf5_compression="gzip"),
        "aggregate": drive("aggregate", aggregation_mode=True),
        "tasks": drive("tasks", hdf5_compression="lzf", **concurrent),
        "worker_id": WORKER.native_id,
    }
    with h5py.File("tasks.h5", "a") as file:
        file["rank0/counters"] = [1.5, 2.5]
    record_in_c()
    write_unreadable_files()
    print(json.dumps(facts))


def record_in_c():
    Path("c.c").write_text(C_PROGRAM)
    hdf5 = subprocess.check_output(["pkg-config", "--cflags", "--libs", "hdf5"], text=True).split()
    sources = ["c.c", native_trace.c_source_path(), f"-I{native_trace.c_include_dir()}"]
    subprocess.run(["cc", "-DSP_USE_HDF5", *sources, *hdf5, "-lm", "-o", "c"], check=True)
    subprocess.run(["./c"], check=True)


def write_unreadable_files():
    with h5py.File("schema1.h5", "w") as file:
        file["rank0/regions/a/start_times"] = [1]
    with h5py.File("foreign.h5", "w") as file:
        file["temperature"] = [1.0]
    with edited("plain.h5", "overrun.h5") as file:
        file["rank_region_index/event_counts"][0] = 2**62
    with edited("plain.h5", "negative.h5") as file:
        file["events/durations"][1] = -1
    with edited("plain.h5", "mistyped.h5") as file:
        del file["region_table/names"]
        file["region_table/names"] = [1, 2]
    with edited("plain.h5", "zstd.h5") as file:
        del file["events/durations"]
        zstd = {"compression": 32015, "allow_unknown_filter": True}
        file.create_dataset("events/durations", (3,), "i8", **zstd)


WORKER = threading.Thread(target=work)

if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
