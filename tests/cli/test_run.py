"""`ranksim run`: placement, output, determinism, and every way that a run can end."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import RANKSIM, SIMPLE, as_json, execute, ranksim, refusal


@pytest.fixture(name="behave")
def behave_program(build):
    return build("tests/programs/behave.c", (RANKSIM, "cc", "--no-counting"))


def time_of(options, behave, mode):
    return json.loads(ranksim(f"run --json - {options}", behave, mode).stdout.splitlines()[-1])["time_us"]


@pytest.mark.parametrize(
    ("options", "nodes"),
    [
        ("-np 3", "node0 node0 node0"),
        ("-n 3 --ranks-per-node 2", "node0 node0 node1"),
        ("-np 5 --nodes 3", "node0 node0 node1 node1 node2"),
        ("-np 4 --nodes 2 --map-by node", "node0 node1 node0 node1"),
        ("-np 5 --map-by ppr:1:socket", "node0 node0 node1 node1 node2"),
        ("-np 3 --map-by ppr:1:node --allow-run-as-root", "node0 node1 node2"),
        ("-np 5 --platform ethernet-lab --map-by core", "node0 node0 node0 node0 node1"),
        ("-np 5 --platform ethernet-lab --map-by hwthread", "node0 node0 node0 node0 node0"),
        ("-np 3 --platform ethernet-lab --map-by slot:PE=2", "node0 node0 node1"),
        ("-np 5 --host ann,bob", "ann bob ann bob ann"),
        ("-np 6 -H ann:2,bob:3 --map-by board", "ann ann bob bob bob ann"),
        ("-np 5 --host ann:1,bob:3 --map-by node", "ann bob bob bob ann"),
        ("--host ann,ann --host gpu[08-09]", "ann ann gpu08 gpu09"),
        ("--host node7,node100", "node7 node100"),
    ],
)
def test_placement(behave, options, nodes):
    assert ranksim(f"run {options}", behave, "where").stdout.split() == nodes.split()


@pytest.mark.parametrize(
    "content",
    [
        b"a slots=2\nb.example.org slots=1\n",
        b"# MPICH\na:2\n\nb.example.org\n",
        b"a\na\nb.example.org",
        b"\xef\xbb\xbfa\tslots = 2  max_slots=4 # big\r\n b.example.org \r\n",
        "a:2\r\nb.example.org\r\n".encode("utf-16"),
    ],
)
def test_host_files_wrap_round(behave, tmp_path, content):
    (tmp_path / "hosts").write_bytes(content)
    nodes = ranksim("run -np 4 --hostfile", tmp_path / "hosts", behave, "where").stdout.split()
    assert nodes == ["a", "a", "b.example.org", "a"]


def test_a_bad_host_file_names_the_line(behave, tmp_path):
    (tmp_path / "hosts").write_text("a\nb slot=2\n")
    assert 'hosts:2: "slot" is not a host option; did you mean "slots"?' in refusal(
        "run -f", tmp_path / "hosts", behave
    )


def test_mapping_decides_which_links_a_message_takes(behave):
    def time_by(unit):
        return time_of(f"-np 2 --map-by {unit} --set node.socket_link.bandwidth=1GB/s", behave, "send_large")

    assert time_by("core") == time_by("hwthread") < 100 < 1048 < time_by("socket") == time_by("numa")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("-np 0", '-np: "0" is not a whole number'),
        ("", "say how many ranks"),
        ("-np 2 --map-by sokcet", 'did you mean "socket"?'),
        ("-np 9 --nodes 2 --ranks-per-node 4", "9 ranks do not fit in 8 slots"),
        ("-np 2 --algorithm allreduce=rign", 'did you mean "ring"?'),
        ("-np 2 --hostfile /no/such/file", "/no/such/file: cannot be read"),
        ("-np 2 --compute guessed", '--compute: "guessed"'),
        ("-np 2 --json /no/such/result.json", "cannot be written"),
    ],
)
def test_bad_options(behave, options, complaint):
    assert complaint in refusal(f"run {options}", behave, "where")


def test_programs_that_cannot_be_simulated(behave):
    assert "No such file" in refusal("run -np 2 ./absent")
    assert "no rank called MPI_Init" in refusal("run -np 2 true")
    assert "ranksim run -np N" in execute(behave, "where", status=2).stderr


def test_environment_input_and_wrapper_scripts(behave):
    assert ranksim("run -np 2 -x", "GREETING=a b=c", behave, "variable").stdout == "a b=c\n" * 2
    assert ranksim("run -np 1 -x GREETING", behave, "variable", env={**os.environ, "GREETING": "hi"}).stdout == "hi\n"
    assert ranksim("run -np 3", behave, "echo", input="a line\n").stdout == "0 read a line\n"
    assert execute("sh", "-c", f"'{RANKSIM}' run -np 1 behave where <&-", cwd=behave.parent).stdout == "node0\n"
    assert "took" in ranksim("run -np 2 sh -c", f"'{behave}' send_large; true").stderr


def test_output_is_whole_lines_in_order_of_simulated_time(behave):
    assert ranksim("run -np 3", behave, "relay").stdout == "2 has it\n1 has it\n0 has it\nno newline"
    lines = ranksim("run -np 3", behave, "chatter").stdout.splitlines()
    assert lines == [f"{line} {rank}" for line in range(2000) for rank in range(3)]
    lines = ranksim("run -np 3", behave, "flood").stdout.splitlines()
    assert lines == [f"rank {rank} line {line}" for rank in range(3) for line in range(20000)]


def test_wildcards_give_the_same_bytes_on_every_run_and_any_number_of_cores(build):
    behave = build("tests/programs/behave.c")
    cores = sorted(os.sched_getaffinity(0))
    outputs = set()
    for allowed in (cores[:1], cores[:2]):
        for _ in range(20):
            pin = ["taskset", "-c", ",".join(map(str, allowed))]
            result = execute(*pin, RANKSIM, "run", "-np", 9, "--nodes", 3, behave, "any_source")
            outputs.add((result.stdout, result.stderr))
    assert len(outputs) == 1
    assert len({line.split()[2] for line in outputs.pop()[0].splitlines()}) == 8


def test_a_live_collective_takes_what_predict_says(behave):
    shape = "--nodes 4 --ranks-per-node 3"
    assert (
        time_of(shape, behave, "allreduce")
        == as_json(f"predict allreduce --size 1MiB {shape}")["results"][0]["time_us"]
    )


def test_a_late_rank_is_not_lost_in_skipped_rounds(behave):
    options = "-np 200 --ranks-per-node 1 --algorithm ring"
    late = time_of(options, behave, "late_allreduce")
    assert late == pytest.approx(time_of(f"{options} --plain", behave, "late_allreduce"), rel=0.01)
    assert late > time_of(options, behave, "allreduce") + 90


def test_an_alltoall_is_one_flow_only_if_no_rank_is_late(behave):
    options = "-np 64 --ranks-per-node 8 --algorithm alltoall=linear"
    for mode in ("alltoall", "late_alltoall"):
        assert time_of(options, behave, mode) == pytest.approx(time_of(f"{options} --plain", behave, mode), rel=0.01)
    assert time_of(options, behave, "late_alltoall") < 500 + 0.9 * time_of(options, behave, "alltoall")


def test_polling_costs_what_it_should(behave):
    options = "-np 2 --nodes 2 --platform ethernet-lab"
    assert time_of(options, behave, "poll_large") == pytest.approx(time_of(options, behave, "send_large"), abs=0.1)
    assert time_of(options, behave, "poll_counted") == 10000 * 0.1
    assert time_of(options, behave, "poll_timed") == pytest.approx(5e6, rel=0.005)


@pytest.mark.parametrize(
    ("mode", "ranks", "status", "phrases"),
    [
        (
            "both_send",
            2,
            3,
            ["rank 0 waits in MPI_Send", "for rank 1 to receive 1048576 B", "rank 1 waits in MPI_Send"],
        ),
        ("miss_barrier", 5, 3, ["ranks 0-1, 3-4 wait in MPI_Barrier for rank 2", "any rank with tag 4 (MPI_Irecv)"]),
        ("mismatch", 2, 3, ["rank 1", "MPI_Bcast can never complete: rank 0 called MPI_Barrier"]),
        ("poll_for_ever", 2, 3, ["rank 0 keeps polling in MPI_Iprobe", "rank 1 has finished"]),
        ("crash", 3, 139, ["rank 1 at", "signal 11 (Segmentation fault) after MPI_Barrier"]),
        ("give_up", 3, 42, ["rank 1 at", "MPI_Abort", "code 42"]),
        ("give_up_unheard", 3, 42, ["rank 1 at", "MPI_Abort"]),
        ("leave", 3, 1, ["rank 1 at", "without calling MPI_Finalize"]),
        ("fail_late", 3, 7, ["rank 1 at", "exited with status 7 after MPI_Finalize"]),
        ("bad_rank", 8, 1, ["rank 0 at 0.000 us: MPI_Send: dest is 8, but MPI_COMM_WORLD has ranks 0 to 7"]),
        ("bad_buffer", 2, 1, ["rank 0 at", "MPI_Send: the send buffer is not all valid memory"]),
        ("truncate_message", 2, 1, ["rank 1 at", "has 10 B, but the receive buffer holds only 4 B"]),
        ("unreceived", 2, 0, ["2 messages sent and never received"]),
    ],
)
def test_endings(behave, tmp_path, mode, ranks, status, phrases):
    result = ranksim(f"run -np {ranks} --json", tmp_path / "result", behave, mode, status=status)
    assert [phrase for phrase in phrases if phrase not in result.stderr] == [], result.stderr
    assert (tmp_path / "result").exists() == (status == 0)


def test_output_before_a_crash_is_kept(behave):
    assert len(ranksim("run -np 4 --platform", SIMPLE, behave, "crash", status=139).stdout.splitlines()) == 4


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("victim", ["SIGINT", "SIGTERM", "SIGKILL", "a rank"])
def test_nothing_is_left_behind(behave, victim):
    shared_before = set(os.listdir("/dev/shm"))
    with subprocess.Popen(
        [RANKSIM, "run", "-np", "4", behave, "linger"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        pids = [int(pid) for _ in range(4) for pid in process.stdout.readline().split()]
        assert len(pids) == 8 and all(map(is_alive, pids))
        if victim == "a rank":
            os.kill(pids[4], signal.SIGKILL)
            assert process.wait(60) == 137 and "rank 2 at" in process.stderr.read()
        else:
            process.send_signal(getattr(signal, victim))
            assert process.wait(60) == -getattr(signal, victim)
    deadline = time.monotonic() + 30
    while any(map(is_alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not any(map(is_alive, pids))
    assert not {name for name in set(os.listdir("/dev/shm")) - shared_before if "ranksim" in name}
