"""Other tools' traces, written here, with times derived by hand on simple.json and simple-gpu.json."""

import json

import pytest
from conftest import SIMPLE_GPU, SOURCE, as_json, needs, ranksim, refusal, replayed

GOAL = """num_ranks 2
rank 0 {
a: send 1000000b to 1 tag 3
b: calc 5000
a requires b
}
rank 1 {
a: recv 1000000b from -1 tag -1
b: calc 20000
b irequires a
}
"""


def saved(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def on_gpus(trace, *more):
    return as_json("replay --ranks-per-node 1 --set nodes=8 --platform", SIMPLE_GPU, trace, *more)


def test_goal_is_ordered_by_its_dependencies(tmp_path):
    assert replayed(saved(tmp_path, "a", GOAL))["time_us"] == 107
    assert replayed(saved(tmp_path, "a", GOAL.replace("irequires", "requires")))["time_us"] == 127
    cycle = refusal("replay", saved(tmp_path, "a", GOAL.replace("a requires b", "a requires b\nb requires a")))
    assert "a:3" in cycle
    assert "dependency cycle" in cycle
    assert "truncated" in refusal("replay", saved(tmp_path, "a", GOAL[:-2]))
    assert "rank 2 of 3 is missing" in refusal("replay", saved(tmp_path, "a", GOAL.replace("ranks 2", "ranks 3")))


def test_simgrid_counts_elements_and_flops(tmp_path):
    lines = (
        "0 init 1\n0 compute 1e4\n0 isend 1 0 125000\n0 wait 0 1 0\n0 finalize\n1 init 1\n1 recv 0 0 125000\n1 finalize"
    )
    trace = saved(tmp_path, "a", lines)
    assert replayed(trace, "--set", "node.cpu.frequency=1GHz")["time_us"] == 112
    assert replayed(saved(tmp_path, "a", lines.replace("init 1", "init")))["counts"]["message_bytes"] == 125000
    assert "truncated" in refusal("replay", saved(tmp_path, "a", lines.removesuffix("1 finalize")))
    saved(tmp_path, "r0.txt", "0 init\n0 barrier\n0 finalize\n")
    assert '"r1.txt" of rank 1 is missing' in refusal("replay", saved(tmp_path, "index", "r0.txt\nr1.txt\n"))


@pytest.mark.parametrize(
    ("calls", "time_us"),
    [
        ("irecv; test; test; sleep; irecv; test; sleep", 7150),
        ("irecv; test; sleep; wait; irecv; wait; sleep", 6200),
        ("irecv; test; irecv; sleep; wait; wait; sleep", 6200),
        ("irecv; test; irecv; sleep; waitall; sleep", 6200),
    ],
)
def test_simgrid_s_last_test_ends_a_request_that_has_no_wait(tmp_path, calls, time_us):
    """The two messages arrive at 5.1 and 5.2 ms, and each sleep of the receiver takes 1 ms."""
    arguments = {"irecv": "0 5 1e6", "test": "0 1 5", "wait": "0 1 5", "sleep": "0.001", "waitall": "2"}
    lines = ["0 sleep 0.005"] + ["0 send 1 5 1e6"] * 2 + [f"1 {call} {arguments[call]}" for call in calls.split("; ")]
    assert replayed(saved(tmp_path, "a", "\n".join(lines)))["time_us"] == pytest.approx(time_us, abs=60)


RENDEZVOUS = ("--set", "mpi.eager_limit=1KB")


@pytest.mark.parametrize(("poll", "time_us"), [("1 test 0 1 5", 2000), ("1 sleep 0", 2103)])
def test_a_transfer_progresses_in_simgrid_s_failed_test(tmp_path, poll, time_us):
    """The message takes 100 us, either during the receiver's second millisecond of work or after it."""
    lines = [
        "0 sleep 0.0005",
        "0 send 1 5 1e6",
        "1 irecv 0 5 1e6",
        "1 compute 1e6",
        poll,
        "1 compute 1e6",
        "1 wait 0 1 5",
    ]
    result = replayed(saved(tmp_path, "a", "\n".join(lines)), *RENDEZVOUS, "--set", "node.cpu.frequency=1GHz")
    assert result["time_us"] == pytest.approx(time_us, abs=3)


@needs("otf2-print")
@pytest.mark.parametrize(("gap_ns", "work_us"), [(0, 0), (2000, 105)])
def test_a_spin_in_otf2_is_a_wait_and_work_between_polls_is_not(tmp_path, gap_ns, work_us):
    polls = f"compute 100ns call=MPI_Test\ncompute {gap_ns}ns\n" * 50
    steps = f"r: receive from=0 background call=MPI_Irecv\n{polls}wait r call=MPI_Test"
    text = f"ranksim-trace 1\nranks 2\nrank 0\ncompute 10us\nsend to=1 call=MPI_Send\nrank 1\n{steps}\nend\n"
    replayed(saved(tmp_path, "a", text), "--timeline", tmp_path / "t.otf2")
    assert replayed(tmp_path / "t.otf2")["mean_rank_us"]["compute"] == pytest.approx((10 + work_us) / 2)


@needs("otf2-print")
@pytest.mark.parametrize(("call", "time_us"), [("MPI_Test", 2000), ("MPI_Iprobe", 2000), ("MPI_Comm_rank", 2103)])
def test_a_transfer_progresses_in_otf2_s_failed_polls(tmp_path, call, time_us):
    work = f"compute 1ms\ncompute 50ns call={call}\ncompute 1ms"
    steps = f"r: receive from=0 background call=MPI_Irecv\n{work}\nwait r call=MPI_Wait"
    text = f"ranksim-trace 1\nranks 2\nrank 0\ncompute 500us\nsend to=1 bytes=1MB call=MPI_Send\nrank 1\n{steps}\nend\n"
    replayed(saved(tmp_path, "a", text), *RENDEZVOUS, "--timeline", tmp_path / "t.otf2")
    assert replayed(tmp_path / "t.otf2", *RENDEZVOUS)["time_us"] == pytest.approx(time_us, abs=3)


def step(folder, **values):
    base = {"training_step": 1, "layers": 4, "compute": {"forward": "1ms", "backward": "2ms"}}
    return saved(folder, "step.json", json.dumps(base | values))


def test_a_pipeline_fills_and_drains(tmp_path):
    result = on_gpus(step(tmp_path, microbatches=8, pipeline={"size": 4, "bytes": 8}))
    assert result["time_us"] == pytest.approx((8 + 3) * 3000, rel=0.01)
    assert result["counts"]["messages"] == 2 * 3 * 8


def test_overlap_hides_all_gradients_but_the_last_layer_s(tmp_path):
    exposed, hidden = (
        on_gpus(step(tmp_path, data={"size": 4, "bytes": "1MB", "overlap": overlap}))["time_us"] - 12000
        for overlap in (False, True)
    )
    assert hidden == pytest.approx(exposed / 4)


def test_a_training_step_names_its_faults(tmp_path):
    assert 'did you mean "microbatches"' in refusal("replay", step(tmp_path, microbatch=2))
    assert "data.bytes: it is missing" in refusal("replay", step(tmp_path, data={"size": 2}))
    assert "must divide" in refusal("replay", step(tmp_path, expert={"size": 2, "bytes": 8}))


def test_a_folder_of_two_traces_is_refused(tmp_path):
    saved(tmp_path, "a.goal", GOAL)
    saved(tmp_path, "b.goal", GOAL)
    assert "has 2 traces; name one" in refusal("replay", tmp_path)
    assert "holds        2 ranks" in ranksim("replay", tmp_path / "a").stdout
    assert "no trace that ranksim knows" in refusal("replay", SOURCE / "README.md")
