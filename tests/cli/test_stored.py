"""Files that the first release wrote, which every later one must open whole."""

import json

import pytest
from conftest import SOURCE, as_json, ranksim

STORED = SOURCE / "tests/stored/first-release"
COUNTS = [line.split(" ", 2) for line in (STORED / "counts.txt").read_text().splitlines()]
RESULTS = ["predict-result.json", "run-result.json"]

PLATFORMS = sorted(path.name for kind in ("calibrated", "dumped", "imported") for path in STORED.glob(f"{kind}*"))


def values_in(value, path=()):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from values_in(item, (*path, key))
    else:
        yield path, json.dumps(value)


def without_sources(values):
    return {path: value for path, value in values.items() if path[0] != "sources"}


def test_every_stored_file_is_tested():
    tested = {name for name, _, _ in COUNTS} | {*PLATFORMS, *RESULTS, "counts.txt"}
    assert tested == {path.name for path in STORED.iterdir()}


@pytest.mark.parametrize(("name", "ranks", "counts"), COUNTS, ids=[line[0] for line in COUNTS])
def test_a_trace_has_all_its_operations(name, ranks, counts):
    result = as_json("replay", STORED / name)
    assert (result["ranks"], result["counts"], result["skipped"]) == (int(ranks), json.loads(counts), [])


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_platform_keeps_its_values_and_its_meaning(name):
    stored = json.loads((STORED / name).read_text())
    base = stored.pop("extends", None)
    inherited = json.loads(ranksim("platform dump", base).stdout) if base else {}
    dumped = ranksim("platform dump", STORED / name)
    # The first release replaced exactly the values that a file gives.
    found = dict(values_in(json.loads(dumped.stdout)))
    assert without_sources(found) == without_sources(dict(values_in(inherited)) | dict(values_in(stored)))
    assert dict(values_in(stored)).items() <= found.items()
    assert dumped.stderr == ""
    assert as_json("predict allreduce --size 1MiB --nodes 2 --platform", STORED / name)["results"][0]["time_us"] > 0


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_can_be_compared(name):
    stored = json.loads((STORED / name).read_text())
    time_us = stored["results"][0]["time_us"] if "results" in stored else stored["time_us"]
    assert f"{time_us:.3f}" in ranksim("compare", STORED / name, STORED / name).stdout
