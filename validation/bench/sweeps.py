#!/usr/bin/env python3
"""Time a sweep of every collective on 128 full nodes of every preset, and single sizes beside a slow part.

It prints a Markdown table for each, with the slowest cases that miss the target. All figures are for the whole process.
"""

import json
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from measuring import Run, find_programs, measure, parser_for

NCCL = ["sendrecv", "bcast", "scatter", "gather", "allgather", "alltoall", "reduce", "allreduce", "reduce-scatter"]
MPI = [*NCCL, "barrier", "scan", "exscan"]
SLOW_PARTS = {"NIC": "node1.nic0", "rank": "rank77"}
MOST_MEGABYTES = 500


class Case(NamedTuple):
    preset: str
    title: str
    words: list[str]


def presets(ranksim: str) -> dict[str, bool]:
    """Whether each has GPUs, and so answers with NCCL."""
    names = [line.split()[0] for line in measure(ranksim, "platform", "list").output.splitlines() if line[:1].isalpha()]
    dumps = {name: json.loads(measure(ranksim, "platform", "dump", name).output) for name in names}
    return {name: dump["node"].get("gpu", {}).get("count", 0) > 0 for name, dump in dumps.items()}


def sweeps(has_gpus: dict[str, bool]) -> Iterator[Case]:
    for preset, is_nccl in has_gpus.items():
        for collective in MPI:
            last = "8GiB" if is_nccl and collective in NCCL else "1MiB"
            yield Case(preset, collective, [collective, "--sizes", f"8:{last}"])


def beside_slow_parts(has_gpus: dict[str, bool]) -> Iterator[Case]:
    for preset in ("cpu-hdr", "dgx-h100"):
        for collective in NCCL:
            for part, name in SLOW_PARTS.items():
                slow = json.dumps([{"name": name, "slowdown": 2}])
                size = "1GiB" if has_gpus[preset] else "1MiB"
                yield Case(preset, f"{collective}, slow {part}", [collective, "--size", size, "--set", f"slow={slow}"])


def print_table(ranksim: str, cases: Iterator[Case], seconds: float, limit: float) -> None:
    runs: dict[str, dict[str, Run]] = {}
    for case in cases:
        command = [ranksim, "predict", *case.words, "--platform", case.preset, "--nodes", "128"]
        runs.setdefault(case.preset, {})[case.title] = measure(*command, limit=limit)
    print(
        f"\n| Preset | Under {seconds:g} s and {MOST_MEGABYTES} MB | Median (s) | The others (s) |\n|---|--:|--:|---|"
    )
    for preset, own in runs.items():
        missed = [
            f"{title} {'over ' * run.was_stopped}{run.seconds:.{0 if run.was_stopped else 1}f}"
            for title, run in own.items()
            if run.was_stopped or run.seconds >= seconds or run.megabytes >= MOST_MEGABYTES
        ]
        median = statistics.median(run.seconds for run in own.values())
        print(
            f"| `{preset}` | {len(own) - len(missed)} of {len(own)} | {median:.2f} | {'; '.join(missed)} |", flush=True
        )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--limit", type=float, default=8, help="the seconds after which a case is stopped")
    options = parser.parse_args()
    ranksim = find_programs(options.ranksim)
    has_gpus = presets(ranksim)
    print_table(ranksim, sweeps(has_gpus), 2, options.limit)
    print_table(ranksim, beside_slow_parts(has_gpus), 5, options.limit)


if __name__ == "__main__":
    main()
