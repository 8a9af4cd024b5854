"""Flow control, polls, progress, empty blocks and start-up. On the simple platform, 10 kB take 1 us and a hop 2 us."""

import json

import pytest
from conftest import SIMPLE, as_json, ranksim

POLL = 0.1  # us
LOOK = 0.05  # us: a little more than the two looks at the clock
SIMPLE_MPI = f"--platform {SIMPLE} --set nodes=64 --set mpi.eager_limit=16KiB --compute none"


@pytest.fixture
def took(build):
    def run(options, *arguments):
        return float(ranksim(f"run -q {SIMPLE_MPI} {options}", build("tests/programs/pacing.c"), *arguments).stdout)

    return run


@pytest.mark.parametrize("mode", ["flood", "broadcasts"])
def test_an_eager_sender_is_only_a_buffer_ahead_of_its_link(took, mode):
    """The 256 KiB hold 26 messages."""
    assert took("-np 2", mode, 5000, 10_000) == pytest.approx(5000 - 26, abs=1)
    assert took("-np 2 --set mpi.send_buffer=1MB", mode, 5000, 10_000) == pytest.approx(5000 - 100, abs=1)


def test_an_eager_sender_is_only_its_credits_ahead_of_its_receiver(took):
    assert took("-np 2", "flood_a_sleeper", 256, 8) < LOOK
    assert took("-np 2", "flood_a_sleeper", 257, 8) == pytest.approx(1e6, abs=10)


def test_the_leaves_of_a_reduction_keep_to_the_pace_of_its_root(took):
    """The root needs 2 us to sum each vector."""
    assert took("-np 2 --algorithm reduce=binomial", "reductions", 5000, 10_000) > 0.9 * 2 * 5000


def test_a_poll_costs_a_poll(took):
    assert took("-np 2", "probes_beside_work", 500_000) == pytest.approx(500_000 * POLL, abs=LOOK)
    assert took("-np 3", "probes", 5000) == pytest.approx(5000 * POLL, abs=LOOK)


def test_a_long_loop_of_polls_is_no_deadlock(took):
    assert took("-np 1", "probes", 3_000_000) == pytest.approx(3_000_000 * POLL, abs=LOOK)


@pytest.mark.parametrize(("mode", "seconds"), [("late_test", 1), ("late_counted_test", 1), ("late_test", 3600)])
def test_a_loop_of_tests_ends_within_a_poll_of_the_wait(took, mode, seconds):
    """An hour is 36 billion polls, so that loop must have been skipped."""
    assert 0 <= took("-np 2", mode, seconds, 8) - took("-np 2", "late_wait", seconds, 8) <= POLL


@pytest.mark.parametrize("turns", [20, 3001, 65_536, 777_777])
def test_ranks_that_poll_each_other_hear_of_a_message_on_time(build, turns):
    result = ranksim(f"run -q {SIMPLE_MPI} -np 4", build("tests/programs/pacing.c"), "give_up", turns)
    assert 0 <= float(result.stdout) - (turns * POLL + 2) <= POLL + LOOK
    assert result.stderr == "x\n"


def test_a_rendezvous_waits_for_the_receiver_to_make_a_call(took):
    """200 us of work; then the request goes back, and 1 MB follows."""
    assert took("-np 2", "transfer", 200, 1_000_000) == pytest.approx(200 + 2 + 102, abs=LOOK)
    assert took("-np 2", "tested_transfer", 200, 1_000_000) < 200 + 50 * POLL


def test_a_collective_goes_on_to_its_next_round_only_in_a_call(took):
    """The first of the barrier's four rounds starts with it."""
    assert took("-np 16", "barrier", 50) == pytest.approx(50 + 3 * 2, abs=LOOK)
    assert took("-np 16", "tested_barrier", 50) < 50 + 20 * POLL


@pytest.mark.parametrize(
    "option", ["--set mpi.progress=offload", "--set mpi.progress=thread", "-x MPIR_CVAR_ASYNC_PROGRESS=1"]
)
def test_offload_or_a_thread_needs_no_calls(took, option):
    assert took(f"-np 2 {option}", "transfer", 200, 1_000_000) == pytest.approx(200, abs=LOOK)
    assert took(f"-np 16 {option}", "barrier", 50) == pytest.approx(50, abs=LOOK)


def test_what_if_tries_a_progress_thread(build):
    program = build("tests/programs/pacing.c")
    result = ranksim(f"run {SIMPLE_MPI} -np 2 --what-if --json -", program, "transfer", 200, 1_000_000)
    changes = {each["options"]: each["time_us"] for each in json.loads(result.stdout.splitlines()[-1])["what_if"]}
    assert changes["--set mpi.progress=thread"] == pytest.approx(200, abs=1)


def test_only_a_thread_copies_inside_a_node_while_the_rank_works(took):
    one_node = "-np 2 --nodes 1 --set node.cpu.cores=2 --set mpi.progress="
    assert took(one_node + "thread", "transfer", 200, 1_000_000) == pytest.approx(200, abs=LOOK)
    assert took(one_node + "offload", "transfer", 200, 1_000_000) >= 200 + 50


def test_an_allreduce_without_tests_hides_almost_nothing(took):
    alone = took("-np 2", "allreduce", 0, 1_000_000)
    assert took("-np 2", "allreduce", 500, 1_000_000) == pytest.approx(500 + alone, rel=0.01)


@pytest.mark.parametrize("option", ["--platform cpu-hdr", "--platform ethernet-lab", "-x MPIR_CVAR_ASYNC_PROGRESS=1"])
@pytest.mark.parametrize("mode", ["transfer", "tested_transfer", "allreduce", "tested_barrier"])
def test_a_replay_makes_the_same_progress(build, tmp_path, option, mode):
    program, trace = build("tests/programs/pacing.c"), tmp_path / "trace"
    ranksim(f"run -np 2 -ppn 1 {option} --trace", trace, "--json", tmp_path / "live", program, mode, 300, 1_000_000)
    assert as_json("replay", trace)["time_us"] == json.loads((tmp_path / "live").read_text())["time_us"]


@pytest.mark.parametrize("platform", ["cpu-hdr", "ethernet-lab"])
@pytest.mark.parametrize(
    "steps",
    [
        ("send to=1 bytes=100kB", "receive from=0"),
        ("send to=1 bytes=8 synchronous", "receive from=0"),
        ("allreduce bytes=100kB", "allreduce bytes=100kB"),
    ],
)
def test_a_rank_whose_peer_makes_no_progress_is_waiting(tmp_path, platform, steps):
    trace = tmp_path / "trace.txt"
    second = f"rank 1\ncompute 1us\nbegun: {steps[1]} background\ncompute 1s\nwait begun"
    trace.write_text(f"ranksim-trace 1\nranks 2\nrank 0\ncompute 9us\n{steps[0]}\n{second}\nend\n")
    shares = as_json(f"replay -ppn 1 --platform {platform}", trace)["mean_rank_us"]
    assert shares["waiting"] == pytest.approx(500_000, rel=0.01)


@pytest.mark.parametrize("library", ["mpich", "openmpi"])
@pytest.mark.parametrize(("mode", "ranks"), [("sparse_alltoall", 48), ("sparse_gather", 4)])
def test_empty_blocks_are_not_sent(took, library, mode, ranks):
    assert took(f"-np {ranks} --library {library}", mode, 0, 10_000) == pytest.approx(2 + 1, abs=LOOK)


@pytest.mark.parametrize("mode", ["long_queues", "long_waitany"])
def test_long_queues_and_arrays_give_what_short_ones_do(took, mode):
    assert 0 < took("-np 2", mode, 10) < took("-np 2", mode, 20_000)


def test_start_up_is_reported_apart(build, tmp_path):
    program = build("tests/programs/pacing.c")
    summary = ranksim(f"run -np 3 {SIMPLE_MPI} --json", tmp_path / "result", program, "after_start_up", 2).stderr
    result = json.loads((tmp_path / "result").read_text())
    assert result["startup_us"] == 4e6 and result["time_us"] == pytest.approx(5, abs=0.1)
    assert "start-up, before MPI_Init, took another 4000000.000 us" in summary
