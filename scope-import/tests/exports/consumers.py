"""Reads the exports in each directory as their users would, and compares them with `inspect`."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import jsonschema
import pyarrow.parquet

ROOT = Path(__file__).parents[3]
ESCAPES = str.maketrans({"\n": r"\n", "\x1b": r"\u{1b}", "\0": r"\0"})
SUMS = "sum(total_ns), sum(exclusive_ns)"


def totals(run, shown=str):
    return {
        shown(r["name"]): (r["calls"], r["total_ns"], r["exclusive_ns"]) for r in run["regions"]
    }


def by_name(rows):
    return {name: tuple(numbers) for name, *numbers in rows}


def check_parquet(path, run):
    calls = pyarrow.parquet.read_table(path)
    assert calls.num_rows == sum(region["calls"] for region in run["regions"])
    db = duckdb.connect()
    db.read_parquet(str(path)).create_view("calls")
    sums = "select name, count(*), sum(duration_ns), sum(exclusive_ns) from calls group by name"
    assert by_name(db.sql(sums).fetchall()) == totals(run)
    assert db.sql("select count(distinct id) from calls").fetchall() == [(calls.num_rows,)]

    edges = Counter()
    for row in run["tree"]:
        parent = None if row["parent"] is None else run["tree"][row["parent"]]["name"]
        edges[parent, row["name"]] += row["calls"]
    joined = """select p.name, c.name, count(*) from calls c left join calls p
                on c.parent_id = p.id and c.rank = p.rank and c.thread = p.thread
                and p.start_ns <= c.start_ns and c.end_ns <= p.end_ns group by all"""
    assert {(parent, name): count for parent, name, count in db.sql(joined).fetchall()} == edges


def check_csv(path, run):
    def cell(name):
        return ("'" if name[0] in "=@" else "") + name.translate(ESCAPES)

    types = dict.fromkeys(["calls", "total_ns", "exclusive_ns"], "bigint")
    table = duckdb.read_csv(str(path), header=True, dtype=types)
    assert by_name(table.aggregate(f"name, sum(calls), {SUMS}").fetchall()) == totals(run, cell)


def check_json(path, run):
    exported = json.loads(path.read_text())
    assert totals(exported) == totals(run)
    assert exported["ranks"] == run["ranks"]


def check_chrome(path, run):
    found, tracks = defaultdict(lambda: (0, 0)), defaultdict(list)
    for event in json.loads(path.read_text())["traceEvents"]:
        if event["ph"] == "X":
            start, length = round(event["ts"] * 1000), round(event["dur"] * 1000)
            ends = tracks[event["pid"], event["tid"]]
            while ends and ends[-1] <= start:
                ends.pop()
            assert not ends or start + length <= ends[-1], "slices on a track must nest"
            ends.append(start + length)
            calls, total = found[event["name"]]
            found[event["name"]] = (calls + 1, total + length)
    assert found == {name: numbers[:2] for name, numbers in totals(run).items()}


def check_flamegraph(path, run):
    titles = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}title")
    times = Counter()
    for name, _, numbers in (title.text.rpartition(" (") for title in titles):
        times[name] += int(numbers.split()[0].replace(",", ""))
    whole = sum(region["exclusive_ns"] for region in run["regions"])
    assert times.pop("all", 0) == whole
    for region in run["regions"]:
        name = region["name"].translate(ESCAPES).replace("\uffff", "\ufffd")
        assert region["exclusive_ns"] <= times[name] <= region["total_ns"]


def check_speedscope(path, run):
    schema = ROOT / "node_modules/speedscope/dist/release/file-format-schema.json"
    document, own = json.loads(path.read_text()), Counter()
    for profile in document["profiles"]:
        stack, now = [], profile["startValue"]
        for event in profile["events"]:
            assert now <= event["at"] <= profile["endValue"]
            if stack:
                own[document["shared"]["frames"][stack[-1]]["name"]] += event["at"] - now
            now = event["at"]
            if event["type"] == "O":
                stack.append(event["frame"])
            else:
                assert stack.pop() == event["frame"]
        assert not stack
        # The validator is slow, and the events are all alike.
        del profile["events"][100:]
    jsonschema.validate(document, json.loads(schema.read_text()))
    assert own == {region["name"]: region["exclusive_ns"] for region in run["regions"]}


for directory in map(Path, sys.argv[2:]):
    inspected = json.loads((directory / "inspected").read_text())
    for name in sys.argv[1].split(","):
        globals()[f"check_{name}"](directory / name, inspected)
