"""The fabric as a user meets it: rings on large trees, bad cables, dragonflies, RoCE and the refusals."""

import json

import pytest
from conftest import SIMPLE, SIMPLE_GPU, SOURCE, as_json, ranksim, refusal

TREE = "--set network.topology=fat-tree --set network.radix=8"


def times(words, *more):
    return [row["time_us"] for row in as_json(f"predict {words}", *more)["results"]]


def slow(*entries):
    return "--set", f"slow={json.dumps(entries)}"


def shift(words, *more):
    """Each node sends 1 MB to the next, which takes 100 us on cables of its own."""
    [time] = times(f"sendrecv --platform {SIMPLE} --size 1MB {words}", *more)
    return time


@pytest.mark.parametrize("rails", ["optimised", "shared", "only"])
def test_static_routes_do_not_halve_a_ring(rails):
    case = "allreduce --platform dgx-a100 --nodes 128,144,176,256 --size 8GiB"
    found = times(f"{case} --set network.routing=static --set network.rails={rails}")
    assert found == pytest.approx(times(f"{case} --set network.topology=switch"), rel=0.02)
    assert max(found) < 1.35 * min(found)


def test_adaptive_routing_avoids_a_slow_cable_and_static_routing_does_not():
    case = "alltoall --platform dgx-h100 --nodes 64 --size 8GiB"
    cable = slow({"name": "node17.nic3", "towards": "node50", "slowdown": 4})
    assert times(case, *cable) == pytest.approx(times(case), rel=0.02)
    small = f"alltoall --platform {SIMPLE} --nodes 8 --size 1MB --algorithm linear {TREE} --set network.routing="
    cable = slow({"name": "node0.nic0", "towards": "node4", "slowdown": 4})
    # A leaf sends 16 MB. One cable would carry 4 of them at a quarter of its rate, or 3.25 cables' worth all of them.
    assert times(small + "static", *cable) == [pytest.approx(1604, rel=0.001)]
    assert times(small + "adaptive", *cable) == [pytest.approx(704, rel=0.001)]


@pytest.mark.parametrize(("dead", "microseconds"), [(1, 704), (2, 804), (3, 1604)])
def test_dead_uplinks_leave_the_rest_of_a_pool(dead, microseconds):
    case = f"alltoall --platform {SIMPLE} --nodes 8 --size 1MB --algorithm linear {TREE} --set network.routing=adaptive"
    cables = slow({"name": "leaf0", "towards": "spines", "dead": True, "count": dead})
    assert times(case, *cables) == [pytest.approx(microseconds, rel=0.001)]


@pytest.mark.parametrize("routing", ["static", "hashed", "adaptive"])
@pytest.mark.parametrize("topology", ["fat-tree", "dragonfly", "dragonfly-plus", "torus"])
def test_a_ring_goes_around_a_dead_cable(topology, routing):
    shape = f"--nodes 27 --set network.topology={topology} --set network.routing={routing}"
    shape += "" if topology == "torus" else " --set network.radix=8"
    dead = shift(shape, *slow({"name": "node3.nic0", "towards": "node4", "dead": True}))
    crawling = shift(shape, *slow({"name": "node3.nic0", "towards": "node4", "slowdown": 1000}))
    assert 102 <= dead < 320
    assert routing != "static" or crawling > 100000


def test_a_torus_ring_takes_the_long_way_round():
    ring = "--nodes 4 --set network.topology=torus --set network.dimensions=[4]"
    assert shift(ring) == 103
    assert shift(ring, *slow({"name": "switch0", "towards": "switch1", "dead": True})) == 105


@pytest.mark.parametrize("rails", ["shared", "optimised", "only"])
def test_a_dead_nic_hands_its_traffic_to_the_next(rails):
    case = f"--nodes 2 {TREE} --set node.nic.count=2 --set network.rails={rails} --set mpi.eager_limit=1KiB"
    case += " --set mpi.rails=2 --set network.latency=0us"
    assert shift(case) == pytest.approx(50)
    assert shift(case, *slow({"name": "node1.nic0", "dead": True})) == pytest.approx(100)


@pytest.mark.parametrize("algorithm", ["ring", "tree"])
@pytest.mark.parametrize(
    ("platform", "nics", "settings"),
    [
        ("dgx-a100", 8, ""),
        ("dgx-a100", 8, "--set network.rails=only"),
        ("aws-p5", 4, "--set nccl.min_channels=64"),  # Only the GPU that has the dead NIC among its four is held up.
        ("dgx-1", 4, ""),
        ("marenostrum5", 4, ""),
    ],
)
def test_nccl_deals_its_channels_among_the_live_nics(platform, nics, settings, algorithm):
    case = f"allreduce --platform {platform}-data-sheet --nodes 4 --size 16GiB --algorithm {algorithm} {settings}"
    [healthy], [broken] = times(case), times(case, *slow({"name": "node2.nic1", "dead": True}))
    assert broken == pytest.approx(healthy * nics / (nics - 1), rel=0.1)


@pytest.mark.parametrize("routing", ["static", "adaptive"])
def test_a_listed_cable_can_be_dead_or_slow(routing):
    def trunk(*cables):
        links = [{"from": f"node{node}", "to": "ab"[node]} for node in range(2)]
        links += [{"from": "a", "to": "b", **cable} for cable in cables]
        return f"--nodes 2 --set network.topology=explicit --set network.routing={routing} --set", (
            f"network.links={json.dumps(links)}"
        )

    assert shift(*trunk({"slowdown": 4})) == 403
    assert shift(*trunk({"dead": True, "count": 3}, {"slowdown": 2})) == 203
    words, links = trunk({"dead": True})
    assert "network.links: the network is cut" in refusal(
        f"predict sendrecv --platform {SIMPLE} --size 1 {words}", links
    )


@pytest.mark.parametrize(
    ("shape", "entry", "said"),
    [
        ("", {"name": "node1.nic0", "dead": True}, "the network is cut: node1 has no cable left"),
        (TREE, {"name": "leaf1", "towards": "spines", "dead": True, "count": 4}, "no route from node4.nic0 to node0"),
        (TREE, {"name": "leaf1", "towards": "spines", "dead": True, "count": 5}, "only 4 of the cables"),
        (TREE, {"name": "leaf1", "towards": "spine", "dead": True}, 'no cable joins "leaf1" to "spine"'),
        (TREE, {"name": "node1.nic0"}, 'needs either "slowdown"'),
        (TREE, {"name": "node1.nic0", "slowdown": 2, "dead": True}, 'needs either "slowdown"'),
        (TREE, {"name": "rank1", "dead": True}, "only a cable can be dead"),
        (TREE, {"name": "node1.nic0", "slowdown": 2, "count": 2}, "give towards too"),
        (
            "--set network.topology=dragonfly --set network.radix=8",
            {"name": "group0.switch0", "towards": "group0", "dead": True, "count": 3},
            "the network is cut: no cable is left from group0.switch0 to group0",
        ),
    ],
)
def test_a_cut_network_and_a_bad_entry_are_refused(shape, entry, said):
    assert said in refusal(f"predict barrier --platform {SIMPLE} --nodes 8 --size 1 {shape}", *slow(entry))


def test_given_routes_have_no_way_round():
    platform = SOURCE / "tests/platforms/routes.json"
    cable = slow({"name": "node0.nic0", "dead": True})
    assert "the network is cut" in refusal("predict barrier --size 1 --nodes 4 --platform", platform, *cable)


@pytest.mark.parametrize("preset", ["archer2", "polaris", "alps", "leonardo"])
def test_a_dragonfly_keeps_its_shape_for_a_small_job_and_grows_for_a_large_one(preset):
    def shape(nodes):
        [line] = [
            line for line in ranksim(f"platform show {preset} --nodes {nodes}").stdout.split("\n") if "topology" in line
        ]
        return line

    assert "ragonfly" in shape(2)
    assert shape(2) == shape(512) != shape(200000)


def test_a_dragonfly_with_no_shape_given_carries_a_ring_at_full_rate():
    case = "allreduce --platform dgx-a100 --nodes 16,256 --size 8GiB --algorithm ring --set nccl.protocol=simple"
    assert times(f"{case} --set network.topology=dragonfly") == pytest.approx(times(case), rel=0.02)


def test_a_scattered_job_crosses_more_switches():
    assert shift(f"--nodes 4 {TREE}") == 102
    assert shift(f"--nodes 4 {TREE} --set network.allocation.share=0.25") == 104
    assert shift(f"--nodes 4 {TREE} --set network.allocation.share=0.25 --set network.machine_nodes=4") == 102
    said = refusal(f"predict barrier --platform {SIMPLE} --size 1 --nodes 8 {TREE} --set network.allocation.switches=1")
    assert "1 does not suit a job of 8 nodes here; use from 2 to 8" in said


def test_more_queue_pairs_help_on_roce_and_nowhere_else():
    def ring(technology, pairs):
        return times(
            "allreduce --platform dgx-a100 --nodes 64 --size 8GiB --algorithm ring --set network.rails=shared "
            f"--set network.technology={technology} -x NCCL_IB_QPS_PER_CONNECTION={pairs}"
        )[0]

    assert ring("roce200", 16) < 0.8 * ring("roce200", 1)
    assert ring("hdr", 16) == ring("hdr", 1)


def test_congestion_spreads_only_on_lossless_technologies():
    def spreading(technology):
        dumped = json.loads(ranksim(f"platform dump cpu-hdr --set network.technology={technology}").stdout)
        return dumped["network"].get("congestion", {}).get("spreading", 0)

    assert spreading("hdr") == spreading("ndr") > spreading("roce") > spreading("slingshot") == spreading("efa") == 0


def test_other_jobs_slow_a_large_job_more_than_a_small_one():
    case = f"allreduce --platform {SIMPLE} --nodes 4,64,1024 --size 8 --algorithm recursive-doubling"
    noisy = times(f"{case} --set network.background.share=0.001 --set network.background.delay=1us")
    small, medium, large = (with_noise / without for with_noise, without in zip(noisy, times(case), strict=True))
    assert 1 < small < medium < large


@pytest.mark.parametrize("nics", [1, 2, 4])
def test_other_jobs_slow_a_ring_as_much_on_any_number_of_nics(nics):
    """Among so many pairs, some have the worst slowdown, of 1 + 3 times the severity."""
    case = f"allreduce --platform {SIMPLE_GPU} --nodes 32 --size 100GB --algorithm ring --set node.nic.count={nics}"
    case += " --set node.pcie.bandwidth=1TB/s --set node.pcie.switches=1 --set network.bandwidth=1GB/s"
    [alone], [beside] = (
        times(case),
        times(f"{case} --set network.background.share=1 --set network.background.severity=1"),
    )
    assert beside / alone == pytest.approx(4, rel=0.01)
