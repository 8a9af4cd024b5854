#!/usr/bin/env python3
"""Measure `ranksim record` on two ranks of this machine: its overhead, and how near a replay of hpcc is to the real time.

Plain and recorded runs take turns, and times are medians. It needs Open MPI, and Debian's hpcc, which links that.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np", "2"]
HPCC_EXAMPLE = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
PROGRAMS = {
    "ping-pong of 8 B": ["./patterns", "pingpong", "8", "2000000"],
    "allreduce of 8 B": ["./patterns", "allreduce", "8", "2000000"],
    "ping-pong of 64 KiB": ["./patterns", "pingpong", "65536", "100000"],
    "hpcc": ["hpcc"],
}


def run(*command: str) -> tuple[float, str]:
    start = time.perf_counter()
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed with status {result.returncode}:\n{result.stderr}")
    return time.perf_counter() - start, result.stdout


def launch_seconds(prefix: list[str], program: list[str]) -> float:
    """Of mpirun alone, without the making of the trace that follows it."""
    run(*prefix, "/usr/bin/time", "-f", "%e", "-o", "seconds", *MPIRUN, *program)
    return float(Path("seconds").read_text())


def compare(ranksim: str, repeats: int) -> None:
    run("mpicc.openmpi", "-O2", str(HERE / "patterns.c"), "-o", "patterns")
    lines = HPCC_EXAMPLE.read_text().splitlines()
    lines[5], lines[10] = "2000 Ns", "1 Ps"
    Path("hpccinf.txt").write_text("\n".join(lines) + "\n")
    run(ranksim, "calibrate", "--only", "cpu,mpi", "--launcher", " ".join(MPIRUN), "-o", "here.json")
    start_up = statistics.median(launch_seconds([], ["./patterns", "pingpong", "8", "1"]) for _ in range(repeats))
    print("| Program | Plain (s) | Recorded (s) | Overhead | Replayed (s) | Against recorded | Against plain |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, program in PROGRAMS.items():
        rows = []
        for _ in range(repeats):
            plain, recorded = (launch_seconds(each, program) - start_up for each in ([], [ranksim, "record", "-o", "trace", "--"]))
            replay = json.loads(run(ranksim, "replay", "trace", "--platform", "here.json", "--json", "-")[1])
            rows.append((plain, recorded, replay["time_us"] / 1e6, replay["time_us"] / replay["recorded_time_us"] - 1))
        plain, recorded, replayed, error = (statistics.median(column) for column in zip(*rows, strict=True))
        times = f"{plain:.2f} | {recorded:.2f} | {recorded / plain - 1:+.0%} | {replayed:.2f}"
        print(f"| {name} | {times} | {error:+.1%} | {replayed / plain - 1:+.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranksim", default=str(HERE.parents[1] / "build/bin/ranksim"), help="the program to measure")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each row")
    options = parser.parse_args()
    ranksim = shutil.which(options.ranksim)
    if ranksim is None or not all(map(shutil.which, (MPIRUN[0], "/usr/bin/time"))) or not HPCC_EXAMPLE.exists():
        sys.exit(f"this needs {options.ranksim}, and Debian's hpcc, libopenmpi-dev and time")
    ranksim = str(Path(ranksim).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        compare(ranksim, max(options.repeats, 1))


if __name__ == "__main__":
    main()
