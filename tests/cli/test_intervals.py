"""Each prediction has an 80% interval, which widens away from the measurements."""

import csv
import json
import math
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from conftest import COLLECTIVES, SIMPLE, SOURCE, as_json, ranksim

H100 = "allreduce --platform dgx-h100 --nodes 8 --size 1GiB"
LEONARDO = "allreduce --platform leonardo --library openmpi --nodes 512 -ppn 1 --size 1MiB"


def row_of(words, *more):
    return as_json(f"predict {words}", *more)["results"][0]


def width(words, *more):
    row = row_of(words, *more)
    return math.log(row["time_high_us"] / row["time_low_us"])


def limits(words):
    caveats = as_json(f"predict {words}")["caveats"]
    return " ".join(caveat["text"] for caveat in caveats if caveat["kind"] != "not-measured")


@pytest.mark.parametrize("collective", COLLECTIVES)
@pytest.mark.parametrize("platform", ["dgx-h100", "archer2", SIMPLE])
def test_every_row_lies_inside_its_interval(platform, collective):
    for row in as_json(f"predict {collective} --nodes 1,2 -ppn 2 --sizes 0,8,1MiB --platform", platform)["results"]:
        assert row["time_low_us"] < row["time_us"] < row["time_high_us"] or row["time_high_us"] == row["time_us"] == 0


@pytest.mark.parametrize(
    ("near", "change"),
    [
        (H100, "--nodes 2048"),
        (f"{H100} --nodes 256", "--nodes 1024"),
        (f"{H100} --size 64GiB", "--size 16TiB"),
        (H100, "--set network.latency=1us"),
        (f"{H100} --set network.latency=1us", "--set node.gpu.model=Unheard-of"),
        (f"{H100} --set network.latency=1us", "--set network.technology=ethernet"),
        (H100, "-x NCCL_IB_DISABLE=1"),
        (LEONARDO, "--nodes 2048"),
        (LEONARDO, "--library mpich"),
        (LEONARDO, "--buffers device"),
        (LEONARDO, "--set network.latency=1us"),
        (LEONARDO, "--platform cpu-ndr"),
    ],
)
def test_it_widens_away_from_the_measurements(near, change):
    assert width(f"{near} {change}") > width(near)


def test_it_is_wider_for_a_collective_that_was_not_measured():
    assert width(LEONARDO.replace("allreduce", "scan")) > width(LEONARDO)


def test_what_cannot_change_the_time_leaves_it_alone(tmp_path):
    (tmp_path / "dump.json").write_text(ranksim("platform dump dgx-h100").stdout)
    changes = ["--set mpi.overhead=1us", "--set nodes=8", "-x NCCL_IB_DISABLE=0", f"--platform {tmp_path}/dump.json"]
    assert [width(f"{H100} {change}") for change in changes] == [width(H100)] * len(changes)


@pytest.mark.parametrize(
    ("platform", "technology", "is_a_change"),
    [("dgx-h100", "ndr", False), ("cpu-hdr", "hdr", False), ("marenostrum5", "ndr", True)],  # The last has half ports.
)
def test_naming_the_same_part_again_widens_it_only_if_a_value_changes(platform, technology, is_a_change):
    case = f"allreduce --platform {platform} --nodes 2 --size 64MiB"
    assert (width(f"{case} --set network.technology={technology}") > 1.01 * width(case)) == is_a_change


def test_only_a_sites_own_preset_counts_as_the_measured_machine():
    assert row_of(LEONARDO)["nearest_measurement"].startswith("allreduce on 512 x 1 ranks of this machine")
    assert row_of(H100)["nearest_measurement"].startswith("allreduce on 8 x 8 ranks of another machine")


def test_it_says_what_it_cannot_know():
    assert limits(H100) == limits(LEONARDO) == ""
    assert "names no real hardware" in limits(f"allreduce --size 8 --platform {SIMPLE}")
    assert "ethernet" in limits("allreduce --size 8 --platform ethernet-lab --library openmpi")
    assert "MPICH" in limits(f"{LEONARDO} --library mpich")
    assert "slow parts" in limits(f'{H100} --set slow=[{{"name":"node1.nic0","slowdown":2}}]')


def test_a_calibration_counts_as_data_but_its_residual_does_not(tmp_path):
    words = "allgather --nodes 24 --sizes 64MiB,1GiB"
    rows = as_json(f"predict {words} --platform dgx-h200")["results"]
    points = [{"bytes": row["bytes"], "time_us": 1.05 * row["time_us"]} for row in rows]
    series = {"id": "own", "library": "nccl", "collective": "allgather", "nodes": 24, "ranks_per_node": 8}
    (tmp_path / "own.json").write_text(json.dumps({**series, "points": points}))
    ranksim("calibrate --base dgx-h200 --from own.json -o mine.json", cwd=tmp_path)
    mine = f"{words} --platform {tmp_path}/mine.json"
    own = width(mine)
    assert row_of(mine)["nearest_measurement"] == "allgather on 24 x 8 ranks of this machine"
    assert 0.05 < own < width(f"{words} --platform dgx-h200")
    assert own < width(f"{mine} --nodes 96") and own < width(f"{mine} --set network.latency=1us")

    platform = json.loads((tmp_path / "mine.json").read_text())
    platform["accuracy"][0]["series"][0]["errors"] = [5, 5]
    (tmp_path / "mine.json").write_text(json.dumps(platform))
    assert width(mine) == own


def test_the_table_and_a_sweep_have_the_same_interval(tmp_path):
    row = row_of(H100)
    low, high = re.search(r" ([\d.]+)-([\d.]+) ", ranksim(f"predict {H100}").stdout).groups()
    assert (float(low), float(high)) == pytest.approx((row["time_low_us"], row["time_high_us"]), rel=0.005)
    for _ in ["simulated", "found finished"]:
        table = ranksim(f"sweep predict {H100} --csv out.csv --json out.json", cwd=tmp_path).stdout
        [line] = csv.DictReader((tmp_path / "out.csv").open())
        [swept] = json.loads((tmp_path / "out.json").read_text())["results"]
        assert f" {low}-{high} " in table
        assert all(float(line[key]) == swept[key] == row[key] for key in ["time_low_us", "time_high_us"])


def test_a_charts_band_encloses_its_line():
    svg = ElementTree.fromstring(ranksim(f"sweep predict {H100} --nodes 2:32 --plot -").stdout)
    bands = [path.get("d")[1:].split() for path in svg.findall(".//{*}path[@class='band']")]
    lines = [line.get("points").split() for line in svg.findall(".//{*}polyline")]
    assert len(bands) == len(lines) == 2
    for band, line in zip(bands, lines, strict=True):
        for x, y in (corner.split(",") for corner in line):
            bottom, top = (float(band[i + 1]) for i in range(0, len(band), 2) if band[i] == x)
            assert top < float(y) < bottom


def compared(folder, change):
    ranksim(f"predict {H100} --json a.json", cwd=folder)
    ranksim(f"predict {H100} {change} --json b.json", cwd=folder)
    [pair] = as_json("compare", folder / "a.json", folder / "b.json")["pairs"]
    return pair, ranksim("compare a.json b.json", cwd=folder).stdout


def test_compare_holds_a_difference_against_the_intervals(tmp_path):
    pair, text = compared(tmp_path, "--set network.latency=150ns")
    assert pair["error_known"] and pair["within_error"] and "either way" in text
    same_machine, _ = compared(tmp_path, "-x NCCL_MAX_NCHANNELS=1")
    pair, text = compared(tmp_path, "-x NCCL_MAX_NCHANNELS=1 --platform dgx-h200")
    assert same_machine["model_error"] < pair["model_error"]
    assert pair["within_error"] is False and "larger than the model's error" in text and "NCCL_MAX_NCHANNELS=1" in text
    (quick, slow), (_, slow_low), (quick_high, _) = (pair[key] for key in ["time_us", "time_low_us", "time_high_us"])
    margin = math.hypot(math.log(quick_high / quick), math.log(slow / slow_low))
    assert pair["model_error"] == pytest.approx(1 - math.exp(-margin), abs=1e-4)


def test_compare_claims_nothing_of_a_made_up_platform(tmp_path):
    pair, text = compared(tmp_path, f"--platform {SIMPLE}")
    assert pair["within_error"] is None and "error unknown" in text


def in_script(code):
    folder = SOURCE / "validation/accuracy"
    program = f"import json, dataclasses, numpy, intervals\n{code}"
    done = subprocess.run([sys.executable, "-B", "-c", program], cwd=folder, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def test_the_command_has_the_model_that_the_held_out_errors_give():
    pytest.importorskip("numpy")
    rows = [row_of(words) for words in [f"{H100} --nodes 300 --size 1MiB", f"{LEONARDO} --nodes 2048"]]
    waits = [
        sum(row["critical_path_us"].get(key, 0) for key in ["latency", "late-rank", "message-rate"]) for row in rows
    ]
    shares = [1 - wait / row["time_us"] for wait, row in zip(waits, rows, strict=True)]
    bounds = in_script(
        f"shares = {shares}"
        + """
entries = intervals.read_entries()
cases = [intervals.case_of(entry) for entry in entries]
model = intervals.fit(intervals.observe(entries))
known = {case.id: case for case in cases}
asked = [(known["h100-8n-allreduce-issue309b"], 300, False), (known["leonardo-hdr-512n-allreduce"], 2048, True)]
answers = []
for (case, nodes, is_own), share in zip(asked, shares):
    case = dataclasses.replace(case, nodes=nodes, sizes=(1 << 20,), is_tuned=False, is_changed=False)
    data = [other for other in cases if other.on_gpus == case.on_gpus]
    ends = model.bounds(case, intervals.differences(case, data, is_own), intervals.shape_terms(case, [share]))
    answers.append([float(end[0]) for end in ends])
print(json.dumps(answers))"""
    )
    for row, ends in zip(rows, bounds, strict=True):
        ratios = [math.log(row[key] / row["time_us"]) for key in ["time_low_us", "time_high_us"]]
        assert ratios == pytest.approx(ends, rel=0.02)


def test_it_holds_four_times_in_five_on_machines_that_it_was_not_fitted_to():
    pytest.importorskip("numpy")
    inside = in_script("""
entries = intervals.read_entries()
for entry in entries:
    del entry["errors"]["fitted"]
trials = intervals.cross_validate(intervals.observe(entries))
holds = [(trial.low <= trial.observed.errors) & (trial.observed.errors <= trial.high) for trial in trials]
print(numpy.concatenate(holds).mean())""")
    assert 0.78 < inside < 0.92  # it has a margin for the runs of other people
