"""Reads an OpenPFC HDF5 export strictly, and prints each run in the form of the JSON export."""

import json
import sys
from typing import Any

import h5py

Json = dict[str, Any]


def integer(group: Any, name: str) -> int:
    attribute = group.attrs.get_id(name)
    assert attribute.dtype == "int32" and attribute.shape == ()
    return int(group.attrs[name])


def strings(group: Any, name: str) -> list[str]:
    if name not in group:
        return []
    texts = [text.decode() for text in group[name][:]]
    encoding = "ascii" if "".join(texts).isascii() else "utf-8"
    assert texts and h5py.check_string_dtype(group[name].dtype) == (encoding, None)
    return texts


def floats(dataset: Any, shape: tuple[int, ...]) -> Any:
    assert dataset.dtype == "float64" and dataset.chunks is None
    assert dataset.shape == dataset.maxshape == shape
    return dataset[:].tolist()


def read_rank(group: Any, scalars: int, paths: list[str]) -> list[Json]:
    count = integer(group, "n_frames")
    frames: list[Json] = [{"scalars": [], "regions": {}} for _ in range(count)]
    if count == 0:
        assert len(group) == 0
        return frames
    assert ("frame_scalars" in group) == (scalars > 0)
    if scalars > 0:
        for frame, row in zip(
            frames, floats(group["frame_scalars"], (count, scalars)), strict=True
        ):
            frame["scalars"] = row
    for path in paths:
        for kind in ("inclusive", "exclusive"):
            for frame, seconds in zip(frames, floats(group[path][kind], (count,)), strict=True):
                node = frame["regions"]
                for segment in path.split("/"):
                    node = node.setdefault(segment, {})
                node[kind] = seconds
    return frames


def read_run(group: Any) -> Json:
    assert integer(group, "schema_version") == 2
    scalars, paths = strings(group, "frame_metric_names"), strings(group, "region_paths")
    ranks = []
    for rank in sorted(map(int, group["ranks"])):
        frames = read_rank(group["ranks"][str(rank)], len(scalars), paths)
        ranks.append({"mpi_rank": rank, "n_frames": len(frames), "frames": frames})
    attributes = {key: value for key, value in group.attrs.items() if key != "schema_version"}
    return {
        "openpfc_version": attributes.pop("openpfc_version"),
        "metadata": attributes,
        "frame_metric_names": scalars,
        "region_paths": paths,
        "ranks": ranks,
    }


def main() -> None:
    with h5py.File(sys.argv[1], "r") as file:
        root = file["openpfc/profiling"]
        if integer(root, "schema_version") == 3:
            assert list(root) == ["runs"] and "openpfc_version" in root.attrs
            runs = {name: read_run(group) for name, group in root["runs"].items()}
        else:
            runs = {"": read_run(root)}
    json.dump(runs, sys.stdout)


if __name__ == "__main__":
    main()
