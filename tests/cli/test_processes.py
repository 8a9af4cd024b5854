"""How ranks are started and overlapped must not show in what they do."""

import os
import resource
from pathlib import Path

import pytest
from conftest import RANKSIM, execute, limited, ranksim, unsanitized


@pytest.fixture(name="behave")
def behave_program(build):
    return build("tests/programs/behave.c")


def test_a_forked_rank_has_what_a_spawned_one_has(behave):
    forked = ranksim("run --quiet -np 12 --ranks-per-node 11", behave, "surroundings", input="A")
    spawned = ranksim("run --quiet -np 12 --ranks-per-node 11 --wrap all=env", behave, "surroundings", input="A")
    assert sorted(forked.stdout.splitlines()) == sorted(spawned.stdout.splitlines())
    assert "10 MPI_LOCALRANKID=10\n" in forked.stdout and "11 MPI_LOCALRANKID=0\n" in forked.stdout
    assert forked.stderr == spawned.stderr == "0 reads 65\n" + "".join(f"{rank} reads -1\n" for rank in range(1, 12))


@unsanitized
@pytest.mark.skipif(
    Path("/proc/sys/kernel/randomize_va_space").read_text() == "0\n", reason="unavoidable: addresses tell nothing"
)
def test_each_program_has_one_warm_parent_and_ranksim_adopts_its_ranks(build, behave):
    """Where addresses cannot be fixed, they show which ranks were forked from one process."""
    forbid = build("tests/programs/forbid_calls.c", ("cc", "-DFORBIDDEN=SYS_personality"))
    words = (forbid, RANKSIM, "run", "-np", 5, behave, "parentage", ":", "-np", 4, behave, "parentage")
    _, parents, addresses = zip(*(line.split() for line in execute(*words).stdout.splitlines()), strict=True)
    assert len(set(parents)) == 1
    assert [addresses.index(address) for address in addresses] == [0, 1, 1, 1, 1, 5, 5, 5, 5]


@pytest.mark.parametrize("mode", ["where", "relay", "surroundings"])
def test_more_ranks_than_one_process_may_have_pipes(behave, mode):
    limit = limited(resource.RLIMIT_NOFILE, 64)
    free, held = (ranksim("run -np 100", behave, mode, preexec_fn=before) for before in (None, limit))
    assert (held.stdout, held.stderr) == (free.stdout, free.stderr)


def on_cores(count, *words, **options):
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))
    return execute("taskset", "-c", cores, RANKSIM, "run", "-np", 6, "--nodes", 3, *words, **options)


def test_overlapped_work_gives_the_bytes_of_work_in_turn(behave, tmp_path):
    """Ranks that are traced are not overlapped."""
    outputs = set()
    for cores, more in [(1, []), (2, []), (2, []), (2, ["--trace", tmp_path / "trace"])]:
        result = on_cores(cores, "--timeline", tmp_path / "timeline.json", *more, behave, "staggered_work")
        outputs.add((result.stdout, result.stderr, (tmp_path / "timeline.json").read_text()))
    assert len(outputs) == 1
    assert result.stdout.splitlines()[:6] == [f"rank {rank} has done step 0" for rank in range(6)]


def test_the_crash_that_is_reported_is_that_of_the_first_to_begin(behave):
    complaints = {on_cores(cores, behave, "staggered_crashes", status=134).stderr for cores in (1, 2, 2)}
    assert len(complaints) == 1
    assert "rank 1 at" in complaints.pop()
