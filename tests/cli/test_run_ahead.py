"""Ranks that run ahead of time see what they would have seen by waiting for the engine, as they do with --plain."""

import os
from pathlib import Path

import pytest
from conftest import RANKSIM, SIMPLE, execute

ENDINGS = {"deadlock": 3, "abort": 5, "crash": 137, "exit": 7, "truncate": 1}


@pytest.fixture(name="program")
def run_ahead_program(build):
    return build("tests/programs/run_ahead.c")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, cores=2, status=0):
    Path("shared.txt").write_text("")
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    result = execute("taskset", "-c", allowed, RANKSIM, "run", *words, status=status)
    return result.stdout, result.stderr, Path("shared.txt").read_text()


def assert_same_as_plain(*words, status=0):
    expected = run("--plain", *words, status=status)
    assert expected[0].count("\n") > 10
    for cores in (1, 2):
        assert run(*words, cores=cores, status=status) == expected


@pytest.fixture(name="fifos")
def two_fifos():
    for name in ("sent", "received"):
        os.mkfifo(name)
    return "sent", "received"


def test_a_receive_ends_while_the_engine_is_held_up(program, fifos):
    words = ("-np", 2, "--platform", SIMPLE, "--compute", "none", program, "held", *fifos)
    # The message crosses two cables of 1 us and takes 0.8 ns on the wire, and reading the clock takes 20 ns.
    assert run(*words)[0].endswith(" at 0.000002020800\n")
    assert "--timeout ran out" in run("--plain", "--timeout", "1s", *words, status=124)[1]


def test_the_engine_goes_on_while_a_rank_that_has_caught_up_computes(program, fifos):
    assert run("-np", 2, "--platform", SIMPLE, "--timeout", "8s", program, "busy", *fifos)[0].startswith("received")


@pytest.mark.parametrize("ranks", [2, 3, 4, 8])
@pytest.mark.parametrize("seed", range(3))
def test_random_scripts(program, ranks, seed):
    assert_same_as_plain("-np", ranks, "--ranks-per-node", 1 + seed % 2, program, "script", 10 * ranks + seed)


@pytest.mark.parametrize(
    "options",
    [
        "--compute none",
        "--set mpi.send_buffer=1KiB --set mpi.eager_limit=512B --set mpi.shared_memory_eager_limit=512B",
        "--set network.bandwidth=10MB/s",
        "--library openmpi",
        "--set noise.period=50us --set noise.duration=5us",
        '--set slow=[{"name":"rank1","slowdown":1.37}]',
    ],
)
def test_other_costs_and_less_room(program, options):
    assert_same_as_plain("-np", 2, "--ranks-per-node", 1, *options.split(), program, "script", 1)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_run_that_fails(program, ending):
    assert_same_as_plain("-np", 3, "--ranks-per-node", 1, program, "script", 2, ending, status=ENDINGS[ending])


def test_a_run_that_is_out_of_time(program):
    assert_same_as_plain("-np", 2, "--ranks-per-node", 1, "--max-time", "20ms", program, "script", 3, status=124)
