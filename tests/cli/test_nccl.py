"""The model of NCCL: what its search and tuner find, what its settings do, its sends, and calls that overlap. Presets
are taken as data sheets, so that a refit changes nothing here."""

import itertools
import statistics

import pytest
from conftest import SIMPLE_GPU, as_json, ranksim, refusal


def sets(settings):
    return [word for setting in settings.split() for word in ("--set", setting)]


def rows(words, platform, settings=""):
    return as_json(f"predict {words} --platform {platform}-data-sheet", *sets(settings))["results"]


def row(words, platform, settings=""):
    return rows(words, platform, settings)[0]


# One GPU a node, whose cable has 10 GB/s and 2 us. A thread block copies at 20 GB/s.
ONE_GPU = "node.pcie.bandwidth=1TB/s node.pcie.switches=1 nccl.ll.launch=6us nccl.ll.network_hop=1us"


def simple_time(words, settings=""):
    result = as_json(f"predict {words} --platform", SIMPLE_GPU, *sets(f"{ONE_GPU} {settings}"))
    return result["results"][0]["time_us"]


@pytest.mark.parametrize(("nodes", "copies"), [(2, 1), (5, 4), (17, 8)])
def test_the_wire_hides_neither_the_proxy_nor_the_first_copies_of_an_alltoall(nodes, copies):
    def time_with(settings):
        return simple_time(f"alltoall --nodes {nodes} --size {nodes * 50}kB", settings)

    assert time_with("nccl.proxy.send_time=1us") - time_with("") == pytest.approx(nodes - 1, rel=1e-3)
    # A block copies 50 kB in 2.5 us, or in 5 us at half the rate.
    slower = time_with("nccl.simple.channel_rate=10GB/s nccl.p2p.channel_rate=20GB/s")
    assert slower - time_with("") == pytest.approx(2.5 * copies, rel=1e-3)


@pytest.mark.parametrize(
    ("platform", "shape", "settings", "channels"),
    [
        ("dgx-1", "--nodes 1", "", 12),
        ("dgx-a100", "--nodes 1", "", 24),
        ("dgx-h100", "--nodes 1", "", 24),
        ("dgx-b200", "--nodes 1", "", 32),
        ("alps", "--nodes 1", "", 24),
        ("dgx-a100", "--nodes 4", "", 16),
        ("dgx-a100", "--nodes 4", "node.nic.count=4", 8),
        ("dgx-a100", "--nodes 4", "node.nic.count=1", 2),
        ("dgx-h100", "--nodes 4", "", 16),
        ("dgx-h100", "--nodes 4 -ppn 1", "", 4),
        ("aws-p5", "--nodes 4", "", 16),
        ("gb200-nvl72", "--nodes 18", "", 32),
        ("dgx-h100", "--nodes 4", "nccl.max_channels=6", 6),
        ("dgx-h100", "--nodes 4", "nccl.min_ctas=24", 24),
        ("dgx-h100", "--nodes 4", "nccl.max_channels=2 nccl.min_channels=8", 8),
    ],
)
def test_the_channels_follow_from_the_topology(platform, shape, settings, channels):
    assert row(f"allreduce {shape} --size 8GiB --algorithm ring", platform, settings)["channels"] == channels


@pytest.mark.parametrize(
    ("nodes", "version", "first_ring"),
    [
        (4, "2.27.7", 2**28),
        (16, "2.27.7", 2**31),
        (64, "2.27.7", 2**33),
        (128, "2.27.7", 2**34),
        (4, "2.30.7", 2**30),
        (16, "2.30.7", 2**33),
    ],
)
def test_the_ring_takes_over_where_the_real_tuner_has_it(nodes, version, first_ring):
    """The sizes are from NCCL's own search and tuner, run on a CPU with the topology of a DGX H100."""
    found = rows(
        f"allreduce --nodes {nodes} --sizes {first_ring // 2},{first_ring}", "dgx-h100", f"nccl.version={version}"
    )
    assert [each["algorithm"] for each in found] == ["nvls-tree", "ring"]


def test_four_h100s_keep_to_the_ring():
    assert {each["algorithm"] for each in rows("allreduce --nodes 1 -ppn 4 --sizes 4MiB:8GiB", "dgx-h100")} == {"ring"}


def test_a_rack_is_one_node():
    rack, apart = (row("allreduce --nodes 18 --size 8GiB", "gb200-nvl72", each) for each in ("", "nccl.mnnvl=false"))
    assert rack["algorithm"] == "nvls"
    assert apart["busbw_GBps"] < 4 * 50 < 700 < rack["busbw_GBps"]
    assert row("allreduce --nodes 36 --size 16GiB", "gb200-nvl72")["busbw_GBps"] > 600


def test_a_gpu_stripes_over_its_nics():
    assert row("allreduce --nodes 16 --size 16GiB", "aws-p5")["busbw_GBps"] > 0.8 * 32 * 12.5


@pytest.mark.parametrize(
    ("settings", "least", "most"),
    [
        ("nccl.sockets=true", 1, 3),
        ("nccl.nics=0,1", 40, 2 * 25),
        ("nccl.nics=^0,1", 120, 6 * 25),
        ("nccl.nics=2,3,10,11", 80, 4 * 25),
        ("nccl.max_ctas=2", 20, 2 * 20),
        ("nccl.p2p_level=loc", 5, 26),
        ("nccl.gdr_level=loc", 20, 150),
        ("nccl.cross_nic=0", 180, 8 * 25),
        ("nccl.buffer=128KiB", 20, 100),
    ],
)
def test_a_setting_limits_a_ring(settings, least, most):
    assert least < row("allreduce --nodes 4 --size 8GiB --algorithm ring", "dgx-a100", settings)["busbw_GBps"] <= most


def test_a_ring_that_can_neither_cross_rails_nor_relay_goes_through_the_host():
    usual, stuck = (
        row("allreduce --nodes 4 --size 8GiB --algorithm ring", "dgx-h100", f"nccl.cross_nic=0 {more}")["time_us"]
        for more in ("", "nccl.pxn=false")
    )
    assert stuck > 1.2 * usual


def test_settings_narrow_the_tuner_s_choice():
    def choice(settings):
        found = row("allreduce --nodes 8 --size 64MiB", "dgx-h100", settings)
        return found["algorithm"], found["protocol"]

    assert choice("") == choice("network.sharp=true nccl.collnet=false") == ("nvls-tree", "Simple")
    assert choice("network.sharp=true") == ("nvls", "Simple")
    assert choice("nccl.nvls.enable=false")[0] in ("ring", "tree")
    assert choice("nccl.algorithms=Ring nccl.protocols=^LL128,Simple") == ("ring", "LL")


@pytest.mark.parametrize("collective", ["allreduce", "alltoall"])
@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("nccl.nics=mlx5_0", 'nccl.nics: "mlx5_0" is not the number of a NIC'),
        ("nccl.nics=^0,1,2,3,4,5,6,7", "leaves none of the 8 NICs"),
        ("nccl.version=latest", 'nccl.version: "latest" is not a release'),
    ],
)
def test_a_wrong_setting_is_refused(collective, setting, complaint):
    assert complaint in refusal(f"predict {collective} --platform dgx-h100 --size 1MiB --set {setting}")


def test_one_rank_only_copies():
    assert simple_time("allreduce --nodes 1 --size 1GB", "nccl.simple.launch=0us nccl.protocol=simple") == 2000


def test_the_hops_between_nodes_pace_every_step_of_a_ring():
    """Of 62 steps only 6 cross the network, but a block there needs 9 us and 16 KiB at 20 GB/s for each."""
    settings = (
        "node.gpu.count=8 node.nvlink.switches=1 nccl.channels=1 nccl.protocol=ll128 nccl.ll128.launch=0us "
        "nccl.ll128.network_hop=9us"
    )
    time = simple_time(f"allreduce --nodes 4 --algorithm ring --size {32 * 15360}", settings)
    assert time == pytest.approx(62 * (9 + 16384 / 20e3), rel=0.01)


@pytest.mark.parametrize("collective", ["allgather", "reduce-scatter", "allreduce"])
@pytest.mark.parametrize(
    ("platform", "shape"),
    [
        ("dgx-h100", "--nodes 1"),
        ("dgx-h100", "--nodes 16"),
        ("dgx-h100", "--nodes 128"),
        ("dgx-h100", "--nodes 64 -ppn 1"),
        ("dgx-a100", "--nodes 32"),
        ("dgx-b200", "--nodes 16"),
        ("gb200-nvl72", "--nodes 32"),
        ("marenostrum5", "--nodes 32"),
    ],
)
def test_twice_the_size_is_no_cliff(collective, platform, shape):
    """Measured times up to triple where the tuner changes its choice. The same choice never costs much over twice."""
    for small, large in itertools.pairwise(rows(f"{collective} {shape} --sizes 1KiB:16GiB", platform)):
        is_same = all(small.get(key) == large.get(key) for key in ("algorithm", "protocol"))
        least, most = (0.95, 2.1) if is_same else (0.5, 3)
        assert least < large["time_us"] / small["time_us"] < most, large["bytes"]


@pytest.mark.parametrize(
    ("nodes", "settings", "rate"),
    [(2, "", 40), (8, "", 20), (10, "", 10), (10, "nccl.channels_per_net_peer=4", 40), (2, "nccl.max_channels=4", 20)],
)
def test_a_send_has_few_channels(nodes, settings, rate):
    """Sixteen channels take eight peers each. A peer gets up to four, if there are enough for all at once."""
    found = row(f"sendrecv --nodes {nodes} --size 1GiB", "dgx-h100", f"nccl.p2p.channel_rate=10GB/s {settings}")
    assert found["algbw_GBps"] == pytest.approx(rate, rel=0.005)


def test_the_floor_of_an_alltoall_grows_with_the_peers():
    times = [simple_time(f"alltoall --nodes {nodes} --size {nodes}", "nccl.proxy.send_time=2us") for nodes in (2, 42)]
    assert times[1] - times[0] == pytest.approx(40 * 2, rel=0.001)


def test_an_alltoall_between_racks_keeps_the_nics_busy():
    """Two thirds of each GPU's data leaves its rack, by a NIC of 50 GB/s."""
    assert row("alltoall --nodes 48 --size 8GiB", "gb200-nvl72")["algbw_GBps"] == pytest.approx(1.5 * 47, rel=0.04)


@pytest.mark.parametrize("settings", ["", "network.technology=roce400", "network.oversubscription=2 network.radix=16"])
def test_the_batches_of_an_alltoall_agree_with_its_messages(settings):
    quick, plain = (
        rows(f"alltoall --nodes 33 --sizes 8KiB,1GiB {more}", "dgx-h100", settings) for more in ("", "--plain")
    )
    assert [each["time_us"] for each in quick] == pytest.approx([each["time_us"] for each in plain], rel=0.01)


# A call of 1000 B takes a member 6 us to start, and 1.1 us to pass on. A hop takes 2 + 1 + 0.1 + 0.2 us.
PERIOD, HOP = 7.1, 3.3


def live_times(build, words, *more):
    lines = ranksim("run --compute none", *more, build("tests/programs/nccl_loops.cu"), *words.split()).stdout
    return [time for _, time in sorted((int(line.split()[0]), float(line.split()[1])) for line in lines.splitlines())]


def on_a_chain(build, words, *more):
    return live_times(build, words, "-np", 8, "--nodes", 8, "--platform", SIMPLE_GPU, *sets(ONE_GPU), *more)


@pytest.mark.parametrize("collective", ["bcast", "reduce"])
def test_a_prediction_is_the_mean_call_of_a_loop(collective):
    words, alone = f"{collective} --nodes 8 --size 1000", 6 + 7 * HOP
    assert simple_time(words, "nccl.timing=single nccl.sync_time=5us") == pytest.approx(alone + 5)
    assert simple_time(words, "nccl.iterations=10") == pytest.approx(PERIOD + (alone - PERIOD) / 2 / 10)


@pytest.mark.parametrize(("collective", "root"), [("bcast", 0), ("bcast", 5), ("reduce", 0), ("reduce", 3)])
def test_calls_overlap_in_a_live_run(build, collective, root):
    mean = statistics.mean(on_a_chain(build, f"{collective} 1000 100 {root}"))
    assert mean == pytest.approx(simple_time(f"{collective} --nodes 8 --size 1000"), rel=0.01)


def test_a_root_runs_ahead_only_as_far_as_the_buffer_goes(build):
    assert on_a_chain(build, "late 1000 8")[0] == pytest.approx(PERIOD, rel=0.01)
    assert 9 * on_a_chain(build, "late 1000 9")[0] > 1000
    assert on_a_chain(build, "late 20000000 1")[0] > 1000 + 2000


@pytest.mark.parametrize(("collective", "size"), [("sendrecv", 4 << 20), ("alltoall", 24 << 16)])
def test_grouped_sends_take_what_is_predicted(build, tmp_path, collective, size):
    """The replay has to know the communicator too, since that decides a send's channels."""
    machine = ["--platform", "dgx-h100-data-sheet", "--set", "nccl.max_channels=4"]
    run = ["-np", 24, *machine, "--trace", tmp_path / "trace"]
    predicted = row(f"{collective} --nodes 3 --size {size}", "dgx-h100", "nccl.max_channels=4")["time_us"]
    assert max(live_times(build, f"{collective} {size} 1", *run)) == pytest.approx(predicted, abs=12)
    replay = as_json("replay", tmp_path / "trace", *machine)
    assert replay["time_us"] == replay["recorded_time_us"]


@pytest.mark.parametrize(
    ("least", "most", "variables", "like"),
    [
        (1, 2, [], "nccl.max_ctas=2"),
        (32, 1000, [], "nccl.min_ctas=32"),
        (1, 2, ["-x", "NCCL_MAX_CTAS=4"], "nccl.max_ctas=4"),
    ],
)
def test_collectives_follow_a_communicator_s_limits(build, tmp_path, least, most, variables, like):
    plain = ["--platform", "dgx-h100-data-sheet", "--set", "nccl.local_channels=6"]
    machine = [*plain, *variables]
    limited = live_times(build, f"reduce 4000000 1 0 {least} {most}", "-np", 4, *machine, "--trace", tmp_path / "trace")
    usual, given = (live_times(build, "reduce 4000000 1", "-np", 4, *plain, *sets(each)) for each in ("", like))
    assert limited == given != usual
    ranksim("trace", tmp_path / "trace", "-o", tmp_path / "trace.txt")
    replay = as_json("replay", tmp_path / "trace.txt", *machine)
    assert replay["time_us"] == replay["recorded_time_us"]


def test_a_send_says_that_it_does_not_follow_them(build):
    result = ranksim("run -np 2 --platform dgx-h100", build("tests/programs/nccl_loops.cu"), "sendrecv", 4, 2, 0, 1, 2)
    assert result.stderr.count("in ncclSend, ncclConfig_t's minCTAs or maxCTAs is not followed") == 1


@pytest.mark.parametrize("version", ["2.26", "2.28", "2.29", "2.30"])
@pytest.mark.parametrize("nodes", [32, 72])
def test_racks_are_joined_by_an_nvls_tree(nodes, version):
    usual, without = (
        row(f"allreduce --nodes {nodes} --size 1GiB", "gb200-nvl72", f"nccl.version={version} {more}")
        for more in ("", "nccl.nvls.enable=false")
    )
    assert usual["algorithm"] == "nvls-tree" != without["algorithm"]
    assert usual["time_us"] < without["time_us"]


def test_an_nvls_block_pays_for_each_head_and_has_fewer_warps_in_a_tree():
    def time(words, settings):
        return row(f"allreduce {words}", "gb200-nvl72", settings)["time_us"]

    for nodes, heads in [(2, 8), (18, 32)]:
        small = f"--nodes {nodes} --size 8 --algorithm nvls"
        added = time(small, "nccl.nvls.head_time=1us") - time(small, "nccl.nvls.head_time=0us")
        assert 2 * heads <= added + 0.001 <= 3 * heads
    slow = "nccl.nvls.channel_rate=1GB/s nccl.nvls.channels=16"
    tree, flat = (
        time(f"--nodes {nodes} --size 64GiB --algorithm {name}", slow)
        for nodes, name in [(36, "nvls-tree"), (18, "nvls")]
    )
    assert flat / tree == pytest.approx(5 / 7, rel=0.02)


@pytest.mark.parametrize(
    ("size", "parts", "chunk"), [(2**16, 1, 2**16), (2**18, 4, 2**16), (2**26, 4, 2**19), (2**28, 16, 2**19)]
)
def test_a_send_inside_a_node_is_cut_by_its_size(size, parts, chunk):
    """Eight ranks have 32 channels, so a send takes at most four until its parts are over 16 MiB."""
    settings = "nccl.simple.channel_rate=1GB/s nccl.p2p.launch=0us nccl.simple.local_hop=0us"
    time = row(f"sendrecv --nodes 1 --size {size}", "dgx-h100", settings)["time_us"]
    assert time == pytest.approx((size / parts + chunk) / 1000, abs=2)


def test_the_peers_of_a_batch_share_their_channels():
    """The other node's eight GPUs make one batch, which has four channels."""
    time = row("alltoall --nodes 2 --size 1GiB", "dgx-h100", "nccl.p2p.channel_rate=1GB/s")["time_us"]
    assert time == pytest.approx(2**29 / 4e3, rel=0.01)


@pytest.mark.parametrize("nodes", [3, 16, 100])
def test_pat_is_the_same_in_both_directions(nodes):
    gather, scatter = (
        row(f"{collective} --nodes {nodes} -ppn 1 --size 64MiB --algorithm pat", "dgx-h100")["time_us"]
        for collective in ("allgather", "reduce-scatter")
    )
    assert scatter == pytest.approx(gather, rel=0.06)


def test_one_block_copies_for_an_nvshmem_collective():
    time = row("alltoall --library nvshmem --nodes 1 --size 80MB", "dgx-h100", "nvshmem.block_rate=10GB/s")["time_us"]
    assert time == pytest.approx(7 * 1000, rel=0.02)


def test_an_nvshmem_alltoall_waits_until_its_puts_are_complete():
    def time(settings):
        return row("alltoall --library nvshmem --nodes 2 --size 128", "dgx-h100", settings)["time_us"]

    assert time("nvshmem.proxy_hop=5us") - time("nvshmem.proxy_hop=4us") == pytest.approx(2)


def test_sharp_is_not_used_where_it_is_off():
    words = "predict allreduce --platform dgx-h100 --nodes 4 --size 1GiB"
    every = f"{words} -x NCCL_ALGO=Ring,Tree,CollnetChain,NVLS,NVLSTree"
    usual, with_sharp = (as_json(f"{words} {more}")["results"][0] for more in ("", "-x NCCL_COLLNET_ENABLE=1"))
    assert usual["algorithm"] != with_sharp["algorithm"] == "nvls"
    assert as_json(every)["results"][0]["time_us"] == usual["time_us"]
    assert as_json(f"{every} -x NCCL_COLLNET_ENABLE=1")["results"][0]["time_us"] == with_sharp["time_us"]
    assert as_json(f"{words} -x NCCL_ALGO=NVLS")["results"][0]["time_us"] == with_sharp["time_us"]
    for forced in ("--algorithm sharp", "-x NCCL_ALGO=NVLS"):
        for off in ("--set network.sharp=false", "-x NCCL_COLLNET_ENABLE=0"):
            assert "SHARP, which network.sharp or nccl.collnet turns off" in refusal(f"{words} {forced} {off}")


def test_a_release_that_has_lost_its_zero():
    words = "predict allreduce --platform dgx-h100 --size 1MiB --set nccl.version="
    assert 'write "2.30"' in refusal(f"{words}2.3")
    assert as_json(f"{words}2.30")["results"] and as_json(f"{words}2.3.7")["results"]


def test_a_list_of_nics_may_have_brackets():
    words = "predict allreduce --platform dgx-h100 --nodes 4 --size 1GiB --set nccl.nics="
    two, bracketed, one = (as_json(words + nics)["results"][0]["time_us"] for nics in ("0,4", "[0,4]", "0"))
    assert two == bracketed < 0.6 * one


def test_a_send_in_a_mesh_passes_through_a_neighbour():
    """In a chain of three GPUs, the ring's last send goes back over both links, and never over PCIe."""
    chain = '[{"from":"gpu0","to":"gpu1","count":2},{"from":"gpu1","to":"gpu2","count":2}]'
    words = f"predict sendrecv --platform dgx-1-data-sheet --nodes 1 --size 1GiB --set node.nvlink.mesh={chain}"
    three, two = (as_json(f"{words} --ranks-per-node {ranks}")["results"][0] for ranks in (3, 2))
    slow_pcie = as_json(f"{words} --ranks-per-node 3 --set node.pcie.bandwidth=1GB/s")["results"][0]
    assert slow_pcie["time_us"] == pytest.approx(three["time_us"], rel=0.01)
    assert three["time_us"] == pytest.approx(two["time_us"], rel=0.01)
    alltoall = as_json("predict alltoall --platform dgx-1-data-sheet --nodes 1 --size 1GiB")["results"][0]
    assert alltoall["limited_by"] == "nvlink"
