"""Writes docs/accuracy.md and its plots from `ranksim validate`, into the folder given or else in place."""

import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from string import Template

from presets import HERE, SMALL_RUNS, SOURCE, Json, ranksim, small_fit, split_by_size

FAMILIES = {"nccl": "NCCL", "mpi": "MPI", "nvshmem": "NVSHMEM", "cuda": "CUDA copies"}
NODE_BANDS = [(1, "1"), (2, "2"), (8, "4 to 8"), (32, "10 to 32"), (512, "128 to 512")]
WORST_SHOWN = 8


def points_of(all_series: Iterable[Json]) -> list[Json]:
    return [{**series, **point} for series in all_series for point in series["points"]]


def figures(points: list[Json]) -> list[str]:
    errors = [abs(point["error"]) for point in points]
    ninetieth = statistics.quantiles(errors, n=10, method="inclusive")[-1] if len(errors) > 1 else errors[0]
    return [str(len(errors)), f"{statistics.median(errors):.1%}", f"{ninetieth:.0%}"]


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [heading, ["---"] * len(heading), *rows])


def by_group(points: list[Json], heading: str, label: Callable[[Json], str], totals: bool = False) -> str:
    """A row for each library and label, with the labels in their order of appearance."""
    rows = []
    for family, title in FAMILIES.items():
        groups = defaultdict(list)
        own = [point for point in points if point["family"] == family]
        for point in own:
            groups[label(point)].append(point)
        rows += [[title, name, *figures(group)] for name, group in groups.items()]
        if totals and len(groups) > 1:
            rows.append([f"**{cell}**" for cell in [title, "all", *figures(own)]])
    return table(["Library", heading, "Points", "Median", "90th percentile"], rows)


def extrapolated() -> list[Json]:
    points = []
    for (preset, family), most in SMALL_RUNS.items():
        large = split_by_size(preset, family)[1]
        scored = json.loads(ranksim("validate", *large, "--platform", small_fit(preset), "--json", "-"))["series"]
        nodes = [series["nodes"] for series in scored]
        label = f"`{preset}`, from up to {most} to {min(nodes)}–{max(nodes)}"
        points += [{**point, "label": label} for point in points_of(scored)]
    return points


def worst(all_series: list[Json]) -> str:
    rows = []
    for series in sorted(all_series, key=lambda series: -series["median_error"])[:WORST_SHOWN]:
        point = max(series["points"], key=lambda point: abs(point["error"]))
        rows.append(
            [f"`{series['id']}`", f"{series['median_error']:.0%}", f"{point['error']:+.0%} at {point['bytes']:,} B"]
        )
    return table(["Series", "Median", "Worst point"], rows)


def write_page(folder: Path) -> None:
    scores = json.loads(ranksim("validate", "--report", folder / "accuracy.svg", "--json", "-"))
    fitted_series = [series for series in scores["series"] if series["fitted"]]
    fitted = points_of(fitted_series)
    collectives = [point for point in fitted if "algorithm" in point and point["family"] != "nvshmem"]
    page = Template((HERE / "page.md.in").read_text()).substitute(
        fitted=by_group(
            sorted(fitted, key=lambda point: point["platform"]),
            "Preset",
            lambda point: f"`{point['platform']}`",
            totals=True,
        ),
        extrapolated=by_group(extrapolated(), "Preset and nodes", lambda point: point["label"], totals=True),
        unfitted=by_group(
            points_of(series for series in scores["series"] if not series["fitted"]),
            "Machine",
            lambda point: f"{point['id'].split('-')[0]} as `{point['platform']}`",
            totals=True,
        ),
        by_nodes=by_group(
            sorted(collectives, key=lambda point: point["nodes"]),
            "Nodes",
            lambda point: next(name for most, name in NODE_BANDS if point["nodes"] <= most),
        ),
        by_algorithm=by_group(
            sorted(collectives, key=lambda point: point["algorithm"]), "Algorithm", lambda point: point["algorithm"]
        ),
        worst=worst(fitted_series),
        left_out="\n".join(f"- `{name}`: {reason}" for name, reason in scores["left_out"].items()),
    )
    (folder / "accuracy.md").write_text(page)


if __name__ == "__main__":
    write_page(Path(sys.argv[1]) if sys.argv[1:] else SOURCE / "docs")
