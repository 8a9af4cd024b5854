#!/usr/bin/env python3
"""Time ranksim beside SimGrid's SMPI on the rows of cases.tsv, and print the ratios as a Markdown table.

Both run patterns.c with one rank on each node of a two-level 200 Gb/s fat tree, real payloads and compute time off.
Times are wall time, start-up included; with several repeats, the two take turns and the median counts.
"""

import csv
import shutil
import statistics
import tempfile
from pathlib import Path

from measuring import HERE, find_programs, measure, parser_for

NODES = 1024


def commands(ranksim: str, case: dict[str, str]) -> tuple[list[str], list[str]]:
    """The command lines of SMPI and of ranksim for a row of cases.tsv."""
    smpi = ["smpirun", "-np", case["ranks"], "-platform", "fat-tree-1024.xml", "-hostfile", "hosts"]
    smpi += ["--cfg=network/model:CM02", "--cfg=smpi/simulate-computation:no"]
    ours = [ranksim, "run", "-np", case["ranks"], "--platform", "cpu-hdr", "--ranks-per-node", "1", "--compute", "none"]
    if case["smpi_algorithm"] != "-":
        smpi.append(f"--cfg=smpi/{case['smpi_algorithm']}")
        ours += ["--algorithm", case["ranksim_algorithm"]]
    arguments = [case["pattern"], case["bytes"], case["iterations"]]
    return [*smpi, "./for-smpi", *arguments], [*ours, "./for-ranksim", *arguments]


def prepare(ranksim: str, folder: Path) -> None:
    for name in ("patterns.c", "fat-tree-1024.xml"):
        shutil.copy(HERE / name, folder)
    (folder / "hosts").write_text("".join(f"n{node}\n" for node in range(NODES)))
    measure("smpicc", "-O2", "patterns.c", "-o", "for-smpi", folder=folder)
    measure(ranksim, "cc", "-O2", "patterns.c", "-o", "for-ranksim", folder=folder)


def summarise(ratios: list[float]) -> str:
    mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
    return f"geometric mean {mean:.1f}; median {median:.1f}; least {min(ratios):.1f}"


def compare(ranksim: str, repeats: int, folder: Path) -> list[float]:
    """Print the table, and return SMPI's time over ranksim's for each row other than the all-to-all."""
    print("| Pattern | Ranks | Bytes | Iterations | SMPI (s) | ranksim (s) | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    ratios, ordinary = [], []
    for case in csv.DictReader((HERE / "cases.tsv").read_text().splitlines(), delimiter="\t"):
        runs = [
            [measure(*command, folder=folder).seconds for command in commands(ranksim, case)] for _ in range(repeats)
        ]
        smpi, ours = (statistics.median(run[side] for run in runs) for side in (0, 1))
        ratios.append(smpi / ours)
        if case["pattern"] != "alltoall":
            ordinary.append(ratios[-1])
        name = " | ".join(case[key] for key in ("pattern", "ranks", "bytes", "iterations"))
        print(f"| {name} | {smpi:.2f} | {ours:.2f} | {ratios[-1]:.1f} |", flush=True)
    print(f"\nAll {len(ratios)} rows: {summarise(ratios)}")
    print(f"The {len(ordinary)} other than alltoall: {summarise(ordinary)}")
    return ordinary


def main() -> None:
    options = parser_for(__doc__).parse_args()
    ranksim = find_programs(options.ranksim)
    with tempfile.TemporaryDirectory() as folder:
        prepare(ranksim, Path(folder))
        compare(ranksim, max(options.repeats, 1), Path(folder))


if __name__ == "__main__":
    main()
