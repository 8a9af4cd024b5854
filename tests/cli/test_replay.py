"""Our own traces. On simple.json, a cable moves 1 MB in 100 us, and a message takes 2 us to cross the switch."""

import gzip
import json

import pytest
from conftest import SIMPLE, SOURCE, as_json, ranksim, refusal, replayed

HALO = SOURCE / "examples/halo.trace.txt"
STORED = SOURCE / "tests/stored"
PROGRAMS = [
    str(path.relative_to(SOURCE))
    for pattern in ("tests/mpi/*.c", "tests/shmem/*.c", "tests/cuda/n*.cu", "examples/two_levels.cu")
    for path in sorted(SOURCE.glob(pattern))
]


@pytest.fixture(name="write")
def write_a_trace(tmp_path):
    def write(body, ranks=2, end="end\n"):
        path = tmp_path / "a.txt"
        path.write_text(f"ranksim-trace 1\nranks {ranks}\n{body.replace('; ', chr(10))}\n{end}")
        return path

    return write


@pytest.mark.parametrize("source", PROGRAMS)
def test_a_live_run_replays_to_the_picosecond(build, tmp_path, source):
    placement = "--nodes 2 --set noise.period=50us --set noise.duration=3us"
    ranksim(f"run -np 4 {placement} --json live.json --trace compact", build(source), cwd=tmp_path)
    live = json.loads((tmp_path / "live.json").read_text())
    ranksim("trace compact -o text.txt", cwd=tmp_path)
    for trace in ("compact", "text.txt"):
        replay = as_json(f"replay {placement}", tmp_path / trace)
        assert replay["time_us"] == replay["recorded_time_us"] == live["time_us"]
        assert replay["collectives"] == live["collectives"]
    assert as_json("replay --platform dgx-1", tmp_path / "compact")["time_us"] != live["time_us"]


def test_a_trace_is_the_same_bytes_on_every_run(build, tmp_path):
    for name in ("first", "second"):
        ranksim("run -np 4 --trace", tmp_path / name, build("tests/mpi/requests.c"))
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_collectives_are_planned_afresh_and_placement_is_kept(build, tmp_path):
    trace = tmp_path / "pi"
    ranksim("run -np 8 --ranks-per-node 2 --compute none --trace", trace, build("examples/pi.c"))
    kept = as_json("replay --platform ethernet-lab --algorithm ring", trace)
    assert (kept["nodes"], kept["recorded_placement"], kept["recorded_matches"]) == (4, True, True)
    assert kept["collectives"][0]["algorithm"] == "ring"
    assert "matches and lock order stay as recorded" in ranksim("replay", trace).stdout
    moved = as_json("replay --ranks-per-node 8", trace)
    assert (moved["nodes"], moved["recorded_placement"]) == (1, False)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("rank 0; send to=1 bytes=1MB; rank 1; receive from=0", 102),
        ("rank 0; compute 5us; send to=1 bytes=1MB tag=7; rank 1; receive from=any tag=any; compute 1ms", 1107),
        ("rank 0; a: send to=1 bytes=1MB background; rank 1; compute 500us; receive from=0", 500),
        ("rank 0; copy to=1 bytes=2MB; rank 1", 202),
        ("rank 0; access to=1 returns=1MB; rank 1", 104),
        ("rank 0; compute 7us; m: mark; rank 1 lane 1; wait m rank=0; compute 3us", 10),
        ("rank 0-1; compute 7us unit=1; rank 0 lane 1; compute 3us unit=1", 10),
    ],
)
def test_times_derived_by_hand(write, body, expected):
    assert replayed(write(body))["time_us"] == pytest.approx(expected, abs=0.01)


def test_compute_can_be_scaled():
    times = [replayed(HALO, "--compute-scale", scale)["time_us"] for scale in (0, 1, 2)]
    assert times == pytest.approx([104, 152, 302], abs=0.01)


def test_a_region_or_a_window_selects_a_phase(write):
    trace = write(
        "recorded 160us; rank 0; compute 50us; enter solve at=50us; send to=1 bytes=1MB synchronous at=50us; "
        "leave solve at=150us; compute 10us at=150us; rank 1; compute 50us; receive from=0 at=50us"
    )
    for option in (["--region", "sol*"], ["--window", "50us:150us"]):
        phase = replayed(trace, *option)
        assert (phase["recorded_time_us"], phase["counts"]["messages"]) == (100, 1)
        assert phase["time_us"] == pytest.approx(phase["whole_time_us"] - 60, abs=3)
    assert 'did you mean "solve"' in refusal("replay --region slove", trace)
    assert "ends at 160.000 us" in refusal("replay --window 1s:2s", trace)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("rank 0", 2, "a.txt: rank 1 of 2 is missing"),
        ("rank 0-1; sned to=1", 2, 'a.txt:4: "sned" is not a step; did you mean "send"'),
        ("rank 0-1; send to=2", 2, "a.txt:4: "),
        ("rank 0-1; compute 5", 2, '"5" has no unit'),
        ("rank 0-1; wait x", 2, 'has no step named "x"'),
        ("rank 0; receive from=1; rank 1", 3, "a.txt:4"),
        ("rank 0; send to=1; rank 1", 2, "a.txt:4"),
        ("rank 0; barrier; rank 1; allreduce bytes=8", 3, "a.txt:6"),
        ("rank 0; wait b rank=1; a: mark; rank 1; wait a rank=0; b: mark", 3, "a.txt:7"),
    ],
)
def test_a_fault_is_named_with_its_place(write, body, status, words):
    assert words in ranksim("replay", write(body), status=status).stderr


def test_a_truncated_file_is_never_a_shorter_run(write, tmp_path):
    assert "may be truncated" in refusal("replay", write("rank 0-1; barrier", end=""))
    ranksim("trace", HALO, "-o", tmp_path / "whole")
    whole = (tmp_path / "whole").read_bytes()
    for content in (whole[:20], whole[: len(whole) // 2], whole[:-1], gzip.compress(whole)[:-9]):
        (tmp_path / "cut").write_bytes(content)
        assert "truncated" in refusal("replay", tmp_path / "cut")


def test_a_file_is_read_as_people_save_it(tmp_path):
    ranksim("trace", HALO, "-o", tmp_path / "compact")
    text = HALO.read_text()
    forms = [text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"), gzip.compress(text.encode())]
    for content in [*forms, gzip.compress((tmp_path / "compact").read_bytes())]:
        (tmp_path / "saved").write_bytes(content)
        assert replayed(tmp_path / "saved")["time_us"] == 152.0024


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "later").write_text(HALO.read_text().replace("trace 1", "trace 2"))
    assert "use a newer ranksim" in refusal("replay", tmp_path / "later")


def test_files_stored_in_format_1_open_whole(tmp_path):
    """The stored files have every kind of step, and must never be rewritten."""
    text = (STORED / "format-1.trace.txt").read_text()
    assert ranksim("trace", STORED / "format-1.trace").stdout == text
    ranksim("trace", STORED / "format-1.trace.txt", "-o", tmp_path / "again")
    assert ranksim("trace", tmp_path / "again").stdout == text
    counts = as_json("replay --platform dgx-h100", STORED / "format-1.trace")["counts"]
    assert (counts["messages"], counts["collectives"]) == (2, 2)


def test_a_failed_run_leaves_the_old_trace(build, tmp_path):
    (tmp_path / "trace").write_text("old")
    ranksim(
        "run -np 2 --platform",
        SIMPLE,
        "--max-time",
        "1ns",
        "--trace",
        tmp_path / "trace",
        build("examples/pi.c"),
        status=124,
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
