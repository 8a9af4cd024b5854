"""The presets against the measured series, and `ranksim validate`."""

import json
import re
import sys
import xml.etree.ElementTree as ET

import pytest
from conftest import SIMPLE, SOURCE, as_json, execute, ranksim, refusal

# The median error that each must keep within, in percent: a point above what it has.
CEILINGS = {
    "fitted": {
        "dgx-a100": 7,
        "dgx-h100": 6.5,
        "dgx-b200": 3,
        "polaris": 7,
        "marenostrum5": 9,
        "leonardo": 12,
        "athena": 8.5,
        "archer2": 10,
    },
    "extrapolated": {"NCCL": 15, "MPI": 14},
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    execute(sys.executable, "-B", SOURCE / "validation/accuracy/page.py", folder)
    return folder


def section(page, title):
    return (page / "docs/accuracy.md").read_text().split(f"## {title}")[1].split("\n## ")[0]


def test_accuracy_has_not_regressed(page):
    fitted = re.findall(r"\| `([\w-]+)` \| \d+ \| ([\d.]+)%", section(page, "Fitted"))
    assert {name for name, _ in fitted} == set(CEILINGS["fitted"])
    assert [(name, error) for name, error in fitted if float(error) > CEILINGS["fitted"][name]] == []
    totals = dict(
        re.findall(r"\| \*\*(\w+)\*\* \| \*\*all\*\* \| \*\*\d+\*\* \| \*\*([\d.]+)%", section(page, "Extrapolation"))
    )
    assert all(float(totals[name]) <= ceiling for name, ceiling in CEILINGS["extrapolated"].items()), totals


def test_all_that_is_derived_from_the_scores_is_current(page):
    derived = [path.relative_to(page) for path in page.rglob("*") if path.is_file()]
    assert len(derived) == 4 + len(CEILINGS["fitted"])
    stale = [path for path in derived if (page / path).read_text() != (SOURCE / path).read_text()]
    assert stale == [], "run validation/accuracy/page.py"


def test_every_series_has_its_credit():
    for path in (SOURCE / "validation/measured").glob("*.json"):
        series = json.loads(path.read_text())
        assert series["source"] and series["measured_by"] and series["id"] == path.stem


def test_validate_scores_what_predict_prints():
    series = as_json("validate leonardo-hdr-16n-allreduce-rabenseifner")["series"][0]
    point = series["points"][4]
    words = "predict allreduce --platform leonardo --nodes 16 -ppn 1 --library openmpi --algorithm rabenseifner --size"
    assert point["predicted_us"] == pytest.approx(as_json(words, point["bytes"])["results"][0]["time_us"], rel=1e-5)
    assert series["fitted"]
    assert not as_json("validate leonardo-hdr-16n-allreduce-rabenseifner --set mpi.rails=1")["series"][0]["fitted"]


def test_errors_by_hand_and_plots_that_keep_text_as_text(tmp_path):
    """A message takes 2 us and 100 us a MB on that platform."""
    points = [{"bytes": 1000000 * n, "time_us": (2 + 100 * n) / (1 + n / 10)} for n in range(1, 6)]
    series = {
        "id": "<b>&'",
        "library": "mpi",
        "collective": "pingpong",
        "nodes": 2,
        "ranks_per_node": 1,
        "points": points,
    }
    (tmp_path / "own.json").write_text(json.dumps(series))
    scores = as_json("validate", tmp_path / "own.json", "--platform", SIMPLE, "--report", tmp_path / "plot.svg")
    assert (scores["series"][0]["median_error"], scores["series"][0]["p90_error"]) == pytest.approx((0.3, 0.46))
    assert "<b>&'" in [element.text for element in ET.parse(tmp_path / "plot.svg").iter()]
    ranksim("validate", tmp_path / "own.json", "--platform", SIMPLE, "--report", tmp_path / "plot.html")
    assert "<b>" not in (tmp_path / "plot.html").read_text()
    assert "add --platform" in refusal("validate", tmp_path / "own.json")
    assert "no measurements of ethernet-lab" in refusal("validate --platform ethernet-lab")


def test_a_preset_uses_the_library_that_it_was_measured_with():
    words = "predict allreduce --size 8 --nodes 2 --platform"
    assert (
        as_json(words, "archer2")["library"]
        == as_json(words, "archer2", "--library", "mpich")["library"]
        == "cray-mpich"
    )
    assert as_json(words, "archer2")["results"][0]["algorithm"] == "node-aware"
    assert as_json(words, "leonardo", "--buffers", "host")["library"] == "openmpi"
