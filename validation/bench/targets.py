#!/usr/bin/env python3
"""Measure ranksim against each of its targets for speed, and then how time and memory grow. It prints Markdown tables.

All figures are for the whole process. It takes about 8 minutes on two cores, and needs 8 GB of memory.
"""

import os
import statistics
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import compare_smpi
from measuring import HERE, Run, find_programs, measure, parser_for

ONE_RANK_PER_NODE = ["--ranks-per-node", "1"]
SIMGRID_TIME_LIMIT = 100  # SimGrid's engine is stopped after this many times the native engine's time.
GRIDS = {4096: (16, 16, 16), 40960: (32, 32, 40)}  # the sides of the halo's grid, by ranks

Work = Callable[[int], Run]
Row = tuple[str, str, str, bool]  # the work, its target, what was measured, and whether that meets the target


def available_megabytes() -> float:
    return int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) * 1024 / 1e6


def write_halo(path: Path, sides: tuple[int, int, int]) -> None:
    """Write a SimGrid trace of one exchange with six neighbours on a periodic grid, of 1 to 64 KiB each."""

    def neighbour(rank: int, face: int) -> int:
        stride, side = (1, sides[0], sides[0] * sides[1])[face // 2], sides[face // 2]
        place = rank // stride % side
        return rank + ((place + (1 if face % 2 else -1)) % side - place) * stride

    def size(rank: int, face: int) -> int:
        return 1024 + ((rank * 6 + face) * 2654435761 % 2**32 >> 8) % (63 * 1024)

    with path.open("w") as file:
        for rank in range(sides[0] * sides[1] * sides[2]):
            file.write(f"{rank} init\n")
            for face in range(6):
                source = neighbour(rank, face ^ 1)
                file.write(f"{rank} irecv {source} {face} {size(source, face)} 6\n")
                file.write(f"{rank} isend {neighbour(rank, face)} {face} {size(rank, face)} 6\n")
            file.write(f"{rank} waitall\n{rank} finalize\n")


class Workloads:
    """Each method runs one workload at a given number of nodes or ranks, in the working folder."""

    def __init__(self, ranksim: str) -> None:
        self.ranksim = ranksim
        compare_smpi.prepare(ranksim, Path.cwd())
        measure(ranksim, "cc", "-O2", HERE / "relax.c", "-o", "relax")

    def predict(self, words: str) -> Run:
        return measure(self.ranksim, "predict", *words.split())

    def sweep(self, nodes: int) -> Run:
        return self.predict(f"allreduce --platform dgx-h100 --nodes {nodes} --sizes 8:8GiB")

    def allgathers(self, nodes: int) -> Run:
        return self.predict(f"allgather --nodes {nodes} --sizes 8:1MiB")

    def ring(self, nodes: int) -> Run:
        return self.predict(f"allreduce --nodes {nodes} --ranks-per-node 1 --size 1MiB --algorithm ring")

    def nccl(self, nodes: int) -> Run:
        return self.predict(f"allreduce --platform dgx-h100 --nodes {nodes} --size 1GiB")

    def short_allreduce(self, nodes: int) -> Run:
        return self.predict(f"allreduce --nodes {nodes} --size 8")

    def alltoall(self, nodes: int) -> Run:
        settings = "--set network.oversubscription=2 --set network.routing=hashed"
        return self.predict(f"alltoall --platform dgx-h100 --nodes {nodes} --size {8 * nodes}MiB {settings}")

    def halo(self, ranks: int, engine: str = "native", limit: float = 0) -> Run:
        trace = Path(f"halo-{ranks}.trace")
        if not trace.exists():
            write_halo(Path("halo.txt"), GRIDS[ranks])
            measure(self.ranksim, "trace", "halo.txt", "-o", trace)
        return measure(self.ranksim, "replay", trace, *ONE_RANK_PER_NODE, "--engine", engine, limit=limit)

    def live(self, ranks: int) -> Run:
        """Run under the kernel's default limits on open files.

        The memory is the fall in what the whole machine has available, so it includes the kernel's.
        """
        before = available_megabytes()
        least, ended = [before], threading.Event()

        def sample_memory() -> None:
            while not ended.wait(0.05):
                least[0] = min(least[0], available_megabytes())

        threading.Thread(target=sample_memory, daemon=True).start()
        command = ["prlimit", "--nofile=1024:4096", self.ranksim, "run", "-np", str(ranks)]
        run = measure(*command, "./for-ranksim", "allreduce", "8", "10")
        ended.set()
        return run._replace(megabytes=before - least[0])

    def compute(self, ranks: int, cores: int = 2) -> Run:
        allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        command = ["taskset", "-c", allowed, self.ranksim, "run", "-np", str(ranks), "--json", "-"]
        return measure(*command, "./relax", "10", "300")


def median_run(work: Work, size: int, repeats: int) -> Run:
    return sorted(work(size) for _ in range(repeats))[repeats // 2]


def describe(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"


def predictions(work: Workloads, repeats: int) -> Iterator[Row]:
    run = median_run(work.sweep, 128, repeats)
    yield "Allreduce on 128 `dgx-h100` nodes, 8 B to 8 GiB", "under 0.05 s", describe(run), run.seconds < 0.05

    case = {"ranks": "1024", "pattern": "allreduce", "bytes": "1048576", "iterations": "1"}
    smpi = compare_smpi.commands(work.ranksim, case | {"smpi_algorithm": "allreduce:lr", "ranksim_algorithm": ""})[0]
    peer, run = measure(*smpi), median_run(work.ring, 1024, repeats)
    ratio = peer.seconds / run.seconds
    found = f"{ratio:.0f}x: {run.seconds:.3f} s against {peer.seconds:.1f} s"
    yield "1 MiB MPI ring Allreduce on 1,024 nodes", "300x SMPI", found, ratio >= 300

    for title, each, nodes, seconds, gigabytes in [
        # title, workload, nodes, most seconds, most gigabytes
        ("1 GiB NCCL Allreduce on 131,072 GPUs", work.nccl, 16384, 10, 2),
        ("8 B MPI Allreduce on 1,048,576 ranks", work.short_allreduce, 16384, 2, 0.5),
    ]:
        run = median_run(each, nodes, repeats)
        is_met = run.seconds < seconds and run.megabytes < 1000 * gigabytes
        yield title, f"under {seconds} s and {gigabytes} GB", describe(run), is_met

    run = median_run(work.alltoall, 128, repeats)
    yield "1 MiB-a-peer Alltoall on 1,024 GPUs, 2:1, hashed", "under 3 s", describe(run), run.seconds < 3


def runs(work: Workloads, repeats: int) -> Iterator[Row]:
    run = median_run(work.halo, 4096, repeats)
    peer = work.halo(4096, "simgrid", SIMGRID_TIME_LIMIT * run.seconds)
    ratio = peer.seconds / run.seconds
    found = f"{'over ' * peer.was_stopped}{ratio:.0f}x: {run.seconds:.2f} s"
    yield "Uneven halo on 4,096 ranks, replayed", "20x `--engine simgrid`", found, ratio >= 20

    run = median_run(work.live, 8192, repeats)
    found = f"{run.seconds:.1f} s, {run.megabytes / 8192:.2f} MB a rank"
    is_met = run.seconds < 20 and run.megabytes < 8192
    yield "10 live Allreduces on 8,192 ranks", "under 20 s and 1 MB a rank", found, is_met

    pairs = [(work.compute(64, 1), work.compute(64, 2)) for _ in range(repeats)]
    ratio = statistics.median(one.seconds / two.seconds for one, two in pairs)
    are_same = len({run.output for pair in pairs for run in pair}) == 1
    found = f"{ratio:.2f}x, {'the same' if are_same else 'different'} output"
    yield "Compute-heavy live program on 64 ranks", "1.7x on two cores", found, ratio >= 1.7 and are_same


def print_targets(work: Workloads, repeats: int) -> None:
    ratios = compare_smpi.compare(work.ranksim, repeats, Path.cwd())
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    live = ("Five live benchmarks", "10x SMPI, and 5x in each", f"{mean:.1f}x; {least:.1f}x", mean >= 10 and least >= 5)
    print("\n| Work | Target | Measured | Met |\n|---|---|---|---|")
    for rows in ([live], predictions(work, repeats), runs(work, repeats)):
        for title, target, found, is_met in rows:
            print(f"| {title} | {target} | {found} | {'yes' if is_met else '**no**'} |", flush=True)


def print_growth(work: Workloads) -> None:
    """Where ten times the target's size is past a limit or would take an hour, the step is from a tenth up to it."""
    steps: list[tuple[str, Work, int, int]] = [
        # title, workload, small size, large size
        ("Sweep, nodes", work.sweep, 128, 1280),
        ("MPI ring, nodes", work.ring, 1024, 10240),
        ("NCCL Allreduce, nodes", work.nccl, 16384, 163840),
        ("8 B Allreduce, nodes of 64 ranks", work.short_allreduce, 1638, 16384),
        ("Sweep of MPI Allgather, nodes", work.allgathers, 128, 1280),
        ("Alltoall, nodes", work.alltoall, 13, 128),
        ("Halo, ranks", work.halo, 4096, 40960),
        ("Live Allreduces, ranks", work.live, 819, 8192),
        ("Compute-heavy, ranks", work.compute, 64, 640),
    ]
    print("\n| Work | From | To | Before | After | Time | Memory |\n|---|--:|--:|--:|--:|--:|--:|")
    for title, each, small, large in steps:
        before, after = each(small), each(large)
        growth = f"{after.seconds / before.seconds:.1f}x | {after.megabytes / max(before.megabytes, 1):.1f}x"
        print(f"| {title} | {small:,} | {large:,} | {describe(before)} | {describe(after)} | {growth} |", flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=["targets", "growth"], help="leave out the other part")
    options = parser.parse_args()
    ranksim = find_programs(options.ranksim)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        work = Workloads(ranksim)
        if options.only != "growth":
            print_targets(work, max(options.repeats, 1))
        if options.only != "targets":
            print_growth(work)


if __name__ == "__main__":
    main()
