"""An error figure vouches only for the case that was measured."""

import csv
import json
import statistics

import pytest
from conftest import SOURCE, as_json, ranksim

H100 = "--platform dgx-h100"
MEASURED = f"allreduce {H100} --nodes 8 --size 1GiB"


def known(words, *more):
    return as_json(f"predict {words}", *more)["results"][0]["known_error"]


@pytest.mark.parametrize(
    "words",
    [
        f"allreduce {H100} --nodes 128 --size 8",
        f"allreduce {H100} --nodes 128 --size 1GiB --algorithm ring",
        f"allreduce {H100} --nodes 3 --size 1GiB",
        f"allreduce {H100} --nodes 8 --size 64GiB",
        f"allreduce {H100} --nodes 8 --size 8",
        f"sendrecv {H100} --nodes 10 --size 1GiB",
        f"bcast {H100} --nodes 8 --size 1GiB",
        "allreduce --platform polaris --nodes 1 --size 8MiB",
        "allreduce --platform polaris --nodes 8 --size 4KiB",
        "allreduce --platform polaris-data-sheet --nodes 8 --size 1GiB",
        f"{MEASURED} -ppn 4",
        f"{MEASURED} --algorithm tree",
        f"{MEASURED} --group-size 8",
        f"{MEASURED} --library mpich",
        f"{MEASURED} --set nccl.protocol=ll",
        f"{MEASURED} --set network.latency=1us",
    ],
)
def test_a_case_that_was_not_measured_has_no_figure(words):
    text = ranksim(f"predict {words}").stdout
    assert "error unknown" in text and "median" not in text
    assert (known(words) or {}).get("median") is None


def test_a_measured_case_has_the_error_of_its_own_points():
    series = json.loads((SOURCE / "validation/measured/h100-8n-allreduce-issue309b.json").read_text())
    [measured] = [point["time_us"] for point in series["points"] if point["bytes"] == 2**30]
    [row] = as_json(f"predict {MEASURED}")["results"]
    assert row["known_error"]["points"] == 1
    assert row["known_error"]["median"] == pytest.approx(abs(row["time_us"] / measured - 1), abs=1e-4)


def test_a_size_between_two_measured_ones_has_their_errors():
    low, between, high = (known(f"allreduce {H100} --nodes 8 --size {size}") for size in ["1GiB", "1500MiB", "2GiB"])
    assert between["points"] == 2
    assert between["median"] == pytest.approx((low["median"] + high["median"]) / 2)


def test_the_forced_ring_on_128_nodes_vouches_for_itself():
    settings = "--set nccl.protocol=ll128 --set nccl.channels=32 --set node.nvlink.reduces=false"
    assert known(f"allreduce {H100} --nodes 128 --size 1GiB --algorithm ring {settings}")["points"] == 1


def test_rows_are_judged_one_by_one():
    words = f"predict allreduce {H100} --nodes 8,16 --size 1GiB"
    result = as_json(words)
    assert [row["known_error"]["beyond"] for row in result["results"]] == [[], ["16 nodes"]]
    assert result["known_error"]["median"] is None
    assert "known error for 1 GiB on 8 nodes" in ranksim(words).stdout
    rows = csv.DictReader(ranksim(f"sweep {words} --csv -").stdout.splitlines())
    assert [bool(row["known_error"]) for row in rows] == [True, False]


def test_a_calibrated_platform_vouches_until_it_is_edited(tmp_path):
    path = tmp_path / "mine.json"
    ranksim("calibrate --from alaska-edr-2n-allreduce -o", path)
    [series] = as_json("validate alaska-edr-2n-allreduce --platform", path)["series"]
    point = series["points"][-1]
    words = f"allreduce --nodes 2 -ppn {series['ranks_per_node']} --library {series['library']} --size {point['bytes']}"
    assert known(words, "--platform", path)["median"] == pytest.approx(abs(point["error"]), abs=1e-4)
    platform = json.loads(path.read_text())
    platform.setdefault("network", {})["latency"] = "9us"
    path.write_text(json.dumps(platform))
    assert known(words, "--platform", path)["median"] is None


def compared(tmp_path, *commands):
    for name, (command, *words) in zip("ab", commands, strict=True):
        ranksim(command, "--json", tmp_path / name, *words)
    files = [tmp_path / "a", tmp_path / "b"]
    return as_json("compare", *files)["pairs"][0], ranksim("compare", *files).stdout


def test_compare_judges_by_the_error_of_measured_cases(tmp_path):
    other = f"allreduce {H100} --nodes 2 --size 1GiB"
    pair, text = compared(tmp_path, [f"predict {MEASURED}"], [f"predict {other}"])
    assert pair["error_known"] and pair["within_error"] is False and "larger than the model's error" in text
    assert pair["model_error"] == max(known(MEASURED)["median"], known(other)["median"])


def test_compare_takes_the_error_of_other_machines_from_their_series(tmp_path):
    every = {path: json.loads(path.read_text()) for path in (SOURCE / "validation/measured").glob("*.json")}
    unfitted = [path for path, series in every.items() if series["library"] == "nccl" and not series.get("fitted")]
    errors = [abs(point["error"]) for series in as_json("validate", *unfitted)["series"] for point in series["points"]]
    pair, text = compared(tmp_path, [f"predict {MEASURED}"], [f"predict {MEASURED} --set network.bandwidth=1GB/s"])
    assert pair["model_error"] == pytest.approx(statistics.median(errors), abs=0.001)
    assert not pair["error_known"] and pair["within_error"] is None and "larger than" not in text


def test_no_figure_covers_a_program(tmp_path, build):
    program = build("examples/heat.c")
    pair, text = compared(tmp_path, ["run -np 2 --platform leonardo", program], ["run -np 2", program])
    assert pair["model_error"] is None and "error unknown" in text
    assert json.loads((tmp_path / "a").read_text())["known_error"]["median"] is None
