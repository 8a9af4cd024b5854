"""Large predictions: nodes that stand for others, and rows that are simulated side by side."""

import os

import pytest
from conftest import RANKSIM, as_json, execute, ranksim, unsanitized

TREE = "--nodes 16 -ppn 4 --set network.radix=8"


def rows(words):
    return as_json(f"predict {words}")["results"]


@pytest.mark.parametrize(
    "question",
    [
        f"allreduce --algorithm rabenseifner --size 4MiB {TREE}",  # One node stands for all.
        f"alltoall --algorithm bruck --size 64KiB {TREE} --set network.oversubscription=4",  # One leaf does.
        "alltoall --algorithm pairwise --size 1MiB --nodes 12 -ppn 16",  # Most rounds are skipped too.
    ],
)
def test_a_fold_is_explained_as_the_whole_machine_is(question):
    [folded], [whole] = rows(question), rows(f"{question} --plain")
    assert folded["time_us"] == pytest.approx(whole["time_us"], rel=1e-3)
    assert (folded["bottleneck"], folded["culprit"]) == (whole["bottleneck"], whole["culprit"])
    assert [link["name"] for link in folded["links"]] == [link["name"] for link in whole["links"]]
    assert [link["bytes"] for link in folded["links"]] == pytest.approx([link["bytes"] for link in whole["links"]])


@unsanitized
def test_a_million_ranks_need_little_memory():
    """Without the fold, they take over 2 GB."""
    words = "predict allreduce --nodes 16384 --size 8"
    assert "1048576" in execute("prlimit", f"--data={500 << 20}", RANKSIM, *words.split()).stdout


@pytest.mark.parametrize("collective", ["alltoall", "reduce-scatter", "bcast", "alltoall --platform dgx-h100"])
def test_a_row_is_the_same_alone_and_in_a_sweep(collective):
    question = f"{collective} -ppn 8"
    alone = [rows(f"{question} --nodes {nodes} --size {size}")[0] for nodes in (8, 12) for size in (8, 16, 4096, 2**20)]
    assert rows(f"{question} --nodes 8,12 --sizes 8,16,4096,1MiB") == alone


def test_the_output_is_the_same_on_one_core():
    words = "predict allgather --nodes 8,24 -ppn 6 --sizes 8:1MiB:8 --algorithm all --json -"
    one_core = execute("taskset", "-c", min(os.sched_getaffinity(0)), RANKSIM, *words.split())
    assert one_core.stdout == execute(RANKSIM, *words.split()).stdout


def test_the_rows_before_a_failure_are_shown_and_none_after():
    failed = ranksim("predict alltoall --nodes 32 --sizes 8,64,1PiB,128", status=2)
    assert "over the limit" in failed.stderr
    assert [line.split()[2] for line in failed.stdout.splitlines() if line.split()[:1] == ["32"]] == ["8", "64"]


def test_a_rough_fold_says_so():
    question = f"predict reduce-scatter --algorithm pairwise --size 64KiB {TREE}"
    rough, usual = as_json(f"{question} --rough"), as_json(question)
    assert rough["results"][0]["time_us"] != usual["results"][0]["time_us"]
    assert rough["results"][0]["time_us"] == pytest.approx(usual["results"][0]["time_us"], rel=0.2)
    assert [any("--rough, a" in each["text"] for each in result["caveats"]) for result in (rough, usual)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "options",
    [
        "",  # The first batch stands for all.
        # One batch in eight stays on its rail, and so crosses fewer cables.
        "-x NCCL_PXN_DISABLE=1 --set network.oversubscription=3 --set network.routing=adaptive",
    ],
)
def test_a_few_batches_stand_for_a_whole_nccl_alltoall(options):
    question = f"alltoall --platform dgx-h100 --nodes 128 --size 8GiB {options}"
    [quick], [whole] = rows(question), rows(f"{question} --plain")
    assert quick["time_us"] == pytest.approx(whole["time_us"], rel=2e-3)
