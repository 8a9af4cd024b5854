"""Timelines for Perfetto and as OTF2."""

import json

import pytest
from conftest import SOURCE, as_json, execute, needs, ranksim, replayed

HALO = SOURCE / "examples/halo.trace.txt"


def events(path, phase):
    return [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == phase]


def test_perfetto_has_slices_arrows_and_link_counters(tmp_path):
    path = tmp_path / "t.json"
    replayed(HALO, "--timeline", path)
    assert [(each["pid"], each["dur"]) for each in events(path, "X") if each["cat"] == "compute"] == [(0, 60), (1, 150)]
    assert sorted((each["pid"], each["ts"]) for each in events(path, "f")[:2]) == [(0, 102), (1, 102)]
    assert {each["id"] for each in events(path, "s")} == {each["id"] for each in events(path, "f")}
    load = [(each["ts"], each["args"]["GB/s"]) for each in events(path, "C") if each["name"] == "nic0 out"]
    assert load[:4] == [(0, 10), (0, 10), (100, 0), (100, 0)]


def test_perfetto_has_streams_and_keeps_names_as_text(build, tmp_path):
    path = tmp_path / "t.json"
    ranksim("run -np 2 --timeline", path, build("examples/nccl_allreduce.cu"))
    assert "stream 1" in [each["args"].get("name") for each in events(path, "M")]
    (tmp_path / "a").write_text('ranksim-trace 1\nranks 1\nrank 0\ncompute 1us call="a \\"b\\" \\\\"\nend\n')
    replayed(tmp_path / "a", "--timeline", path)
    assert events(path, "X")[0]["name"] == 'a "b" \\'


def test_a_prediction_has_an_arrow_for_each_message(tmp_path):
    ranksim("predict allgather --size 8 --nodes 4 --ranks-per-node 1 --algorithm ring --timeline", tmp_path / "t.json")
    assert len(events(tmp_path / "t.json", "s")) == 4 * 3


@needs("otf2-print")
@pytest.mark.parametrize(
    "source", ["tests/mpi/requests.c", "tests/mpi/nonblocking.c", "tests/shmem/transfers.c", "tests/cuda/nccl.cu"]
)
def test_otf2_print_accepts_the_export(build, tmp_path, source):
    ranksim("run -np 4 --nodes 2 --timeline", tmp_path / "t.otf2", build(source), cwd=tmp_path)
    printed = execute("otf2-print", "-A", "-Werror", tmp_path / "t.otf2")
    assert printed.stderr == ""
    assert printed.stdout.count("\nENTER") == printed.stdout.count("\nLEAVE") > 0


def test_an_otf2_export_replays_to_the_same_time(build, tmp_path):
    ranksim("run -np 8 --nodes 4 --timeline", tmp_path / "t.otf2", build("examples/pi.c"))
    again = as_json("replay", tmp_path / "t.otf2")
    assert again["time_us"] == pytest.approx(again["recorded_time_us"], rel=0.001)
    assert (again["nodes"], again["counts"]["collectives"]) == (4, 1)
