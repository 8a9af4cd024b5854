"""NVLink domains, C2C, and PCIe between GPUs, on platforms whose times a reader can work out."""

import json

import pytest
from conftest import SIMPLE_GPU, as_json, ranksim, refusal

# Two GPUs a node with 100 GB/s of NVLink each, in domains of three nodes. A cable has 10 GB/s and 1 us.
RACKS = {
    "gpu": {"count": 2, "gpudirect_rdma": "always"},
    "pcie": {"bandwidth": "1TB/s"},
    "nvlink": {"switches": 1, "links_per_gpu": 4, "efficiency": 1, "copy_efficiency": 1, "latency": "0ns", "domain": 3},
}
GRACE = {"c2c": {"bandwidth": "200GB/s", "efficiency": 1, "latency": "0ns"}, "pcie": {"bandwidth": "50GB/s"}}


@pytest.fixture
def platform(tmp_path):
    def write(node):
        costs = {"device_overhead": "0ns", "staging_overhead": "0ns", "eager_limit": "1kB", "staging_chunk": "1kB"}
        path = tmp_path / "platform.json"
        path.write_text(json.dumps({"format": 1, "extends": str(SIMPLE_GPU), "node": node, "mpi": costs}))
        return path

    return write


@pytest.fixture
def replay(tmp_path, platform):
    """The steps are listed by rank, and ranks that have none compute for no time."""

    def play(node, ranks, steps, options=""):
        lanes = "".join(f"rank {rank}\n{steps.get(rank, 'compute 0us')}\n" for rank in range(ranks))
        (tmp_path / "trace.txt").write_text(f"ranksim-trace 1\nranks {ranks}\n{lanes}end\n")
        return as_json(f"replay {options} --platform", platform(node), tmp_path / "trace.txt")

    return play


def message(sender, receiver, memory="device", size="100MB"):
    return {
        sender: f"send to={receiver} bytes={size} memory={memory} to-memory={memory}",
        receiver: f"receive from={sender} memory={memory}",
    }


def copy(to_memory, memory="host", api="cuda"):
    return {0: f"copy to=0 bytes=100MB api={api} memory={memory} to-memory={to_memory}"}


@pytest.mark.parametrize(
    ("receiver", "memory", "options", "microseconds"),
    [
        (1, "device", "", 1000),
        (5, "device", "", 10000),  # The buffers of cudaMalloc have no fabric handles.
        (5, "device", "--set mpi.mnnvl=true", 1000),
        (6, "device", "--set mpi.mnnvl=true", 10000),
        (5, "host", "--set mpi.mnnvl=true", 10000),
        (5, "device", "--set mpi.mnnvl=true --set node.nvlink.segments=[2]", 10000),
        (5, "device", "--set mpi.mnnvl=true --set node.nvlink.domain=1", 10000),
    ],
)
def test_gpus_of_one_domain_are_joined_by_nvlink(replay, receiver, memory, options, microseconds):
    result = replay(RACKS, 12, message(0, receiver, memory), f"--nodes 6 {options}")
    assert result["time_us"] == pytest.approx(microseconds, rel=0.01)


def test_a_gpus_nvlink_is_shared_by_the_whole_domain(replay):
    into_one = {rank: "copy to=0 bytes=100MB api=cuda memory=device to-memory=device" for rank in (1, 2, 4)}
    result = replay(RACKS, 6, into_one, "--nodes 3")
    assert result["time_us"] == pytest.approx(3000, rel=0.001)
    assert "node0.gpu0 nvlink in carries 300 MB at 100 GB/s" in json.dumps(result)


def test_mpi_sends_an_eager_message_through_the_nic(replay):
    assert replay(RACKS, 6, message(0, 4, size="1kB"), "--nodes 3")["time_us"] == pytest.approx(2 + 0.1, rel=0.01)


@pytest.mark.parametrize(
    ("nodes", "listed", "segments"),
    [
        (1, [], [1]),
        (18, [], [18]),
        (19, [], [10, 9]),
        (32, [], [16, 16]),
        (36, [], [18, 18]),
        (50, [], [17, 17, 16]),
        (256, [], [16] * 16),
        (2048, [], [16] * 128),
        (32, [18], [18, 14]),
        (60, [17, 2, 18], [17, 2, 18, 18, 5]),
        (10, [4, 18, 18], [4, 6]),
    ],
)
def test_a_job_is_divided_among_the_racks(nodes, listed, segments):
    shown = as_json(f"platform show gb200-nvl72 --nodes {nodes} --set", f"node.nvlink.segments={listed}")
    assert shown["nvlink_segments"] == segments


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("node.nvlink.segments=[16,19]", "segments[1]: 19 nodes do not fit in an NVLink domain of 18"),
        ("node.nvlink.switches=0", "18 nodes need NVSwitches to share"),
    ],
)
def test_an_impossible_domain_is_refused(setting, words):
    assert words in refusal(f"platform check gb200-nvl72 --set {setting}")


@pytest.mark.parametrize("setting", ["node.nvlink.segments=[1]", "node.c2c.latency=1us"])
def test_a_key_for_links_that_are_not_there_is_named(setting):
    assert "has no effect" in ranksim(f"platform check dgx-h100 --set {setting}").stderr


def test_a_what_if_tells_the_cost_of_the_network_between_racks(replay):
    result = replay(RACKS, 12, message(0, 6), "--nodes 6 --what-if --set mpi.mnnvl=true")
    times = {each["change"]: each["time_us"] for each in result["what_if"]}
    assert times["one NVLink domain for all the nodes"] == pytest.approx(1000, rel=0.01)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("", ["xxxx.. shared 4 node 2"] * 4 + ["....xx shared 2 node 2"] * 2),
        ("--set nvshmem.mnnvl=false", [f"{m} shared 2 node 2" for m in ("xx....", "..xx..", "....xx") for _ in "01"]),
    ],
)
def test_nvshmem_maps_the_heaps_of_its_domain(build, platform, variables, expected):
    words = f"run -np 6 --nodes 3 --set node.nvlink.segments=[2] {variables} --platform"
    printed = ranksim(words, platform(RACKS), build("tests/programs/own_node.cu"), "nvshmem").stdout
    assert sorted(printed.splitlines()) == [f"{pe}: {line} large 1" for pe, line in enumerate(expected)]


def test_c2c_is_shown_with_its_line_rate_and_its_payload(platform):
    shown = ranksim("platform show --set node.c2c.efficiency=0.9", platform(GRACE)).stdout
    assert "200 GB/s from each GPU to its socket, 180 GB/s of payload" in shown


def test_a_copy_to_a_gpu_takes_c2c(replay):
    result = replay(GRACE, 1, copy("device"), "--what-if")
    assert result["time_us"] == pytest.approx(500, rel=0.001)
    assert "the C2C link is 100% of the critical path: node0.gpu0 c2c down" in json.dumps(result)
    assert (result["what_if"][0]["change"], result["what_if"][0]["time_us"]) == ("twice C2C's bandwidth", 250)


@pytest.mark.parametrize(
    ("change", "microseconds"),
    [({"memory": {"bandwidth": "100GB/s"}}, 1000), ({"cpu": {"sockets": 2}, "gpu": {"count": 2}}, 2500)],
    ids=["the socket's memory", "the link to another socket"],
)
def test_c2c_is_not_always_the_limit(replay, change, microseconds):
    assert replay(GRACE | change, 1, copy("gpu1"))["time_us"] == pytest.approx(microseconds, rel=0.001)


@pytest.mark.parametrize(
    ("node", "crosses_c2c", "crosses_memory"),
    [
        (GRACE, True, False),
        (GRACE | {"gpu": {"gpudirect_rdma": "never"}}, True, True),
        (GRACE | {"pcie": {"switches": 1}}, False, False),
    ],
    ids=["through the socket", "staged", "behind the NIC's own switch"],
)
def test_a_nic_reaches_a_gpu_on_c2c(replay, node, crosses_c2c, crosses_memory):
    def is_slowed_by(setting):
        return replay(node, 2, message(0, 1), f"--set {setting}=1GB/s")["time_us"] > 90000

    assert replay(node, 2, message(0, 1))["time_us"] == pytest.approx(10000, rel=0.01)
    assert (is_slowed_by("node.c2c.bandwidth"), is_slowed_by("node.memory.bandwidth")) == (crosses_c2c, crosses_memory)


def test_gb200_copies_as_measured(tmp_path):
    """Azure/AI-benchmarking-guide has 201 GB/s to the GPU."""
    trace = tmp_path / "trace.txt"
    trace.write_text("ranksim-trace 1\nranks 1\nrank 0\ncopy to=0 bytes=1GB api=cuda to-memory=device\nend\n")
    assert 1e6 / as_json("replay --platform gb200-nvl72", trace)["time_us"] == pytest.approx(201, rel=0.05)


@pytest.mark.parametrize(
    ("switches", "peer_access", "api", "share"),
    [(1, "switch", "cuda", 1), (0, "always", "cuda", 0.8), (0, "never", "cuda", 0.8), (0, "never", "nvshmem", 0.5)],
)
def test_traffic_between_gpus_gets_a_share_of_pcie_through_a_socket(replay, switches, peer_access, api, share):
    node = {
        "gpu": {"count": 2, "peer_access": peer_access},
        "pcie": {"switches": switches, "root_efficiency": 0.8, "kernel_efficiency": 0.5},
    }
    assert replay(node, 1, copy("gpu1", "gpu0", api))["time_us"] == pytest.approx(10000 / share, rel=0.01)
    assert replay(node, 1, copy("gpu1"))["time_us"] == pytest.approx(10000, rel=0.01)


def test_an_export_says_that_it_leaves_the_domain_out():
    assert "NVLink between nodes is not exported" in ranksim("platform export gb200-nvl72 --nodes 2").stderr


@pytest.mark.parametrize(
    ("gpus", "nics", "sockets"), [(8, 8, 2), (8, 4, 2), (8, 2, 2), (4, 4, 1), (4, 2, 2), (2, 2, 1)]
)
def test_a_file_without_pcie_wiring_reaches_the_rate_of_its_nics(tmp_path, gpus, nics, sockets):
    node = {"cpu": {"sockets": sockets}, "gpu": {"count": gpus, "model": "H100"}, "nic": {"count": nics}}
    file = {"format": 1, "shared_values": "data-sheet", "node": node, "network": {"technology": "ndr"}}
    (tmp_path / "small.json").write_text(json.dumps(file))
    result = as_json("predict allreduce --nodes 4 --size 8GiB --algorithm ring --platform", tmp_path / "small.json")
    assert 0.8 * nics * 50 < result["results"][0]["busbw_GBps"] < nics * 50


@pytest.mark.parametrize("collective", ["allreduce", "allgather", "alltoall", "bcast"])
@pytest.mark.parametrize("library", ["nccl", "openmpi --buffers device"])
def test_shortcuts_hold_on_unequal_segments(collective, library):
    words = f"predict {collective} --platform gb200-nvl72 --nodes 6 --library {library} --sizes 3KiB,3MiB,96MiB"
    quick, plain = (
        [row["time_us"] for row in as_json(f"{words} --set node.nvlink.segments=[3,1,2] {more}")["results"]]
        for more in ("", "--plain")
    )
    assert quick == pytest.approx(plain, rel=0.01)


def test_nccl_needs_the_network_only_between_domains():
    def time_of(nodes, *settings):
        words = f"predict allreduce --platform gb200-nvl72 --size 1GiB --nodes {nodes}"
        return as_json(words, *(f"--set={setting}" for setting in settings))["results"][0]["time_us"]

    slow = "network.bandwidth=10Gb/s"
    assert time_of(18, slow) == time_of(18)
    assert time_of(20, slow) > 5 * time_of(20)
    assert time_of(18, "nccl.mnnvl=false") == time_of(18, "node.nvlink.domain=1") > 2 * time_of(18)
