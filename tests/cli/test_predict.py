"""`ranksim predict`, as a user or a script sees it."""

import resource

import pytest
from conftest import IS_SANITIZED, SIMPLE, as_json, limited, ranksim, refusal


def results(words, *more):
    return as_json(f"predict {words}", *more)["results"]


def with_memory_limit(limit, words):
    if IS_SANITIZED:
        pytest.skip("unavoidable: AddressSanitizer needs more address space")
    return ranksim(words, preexec_fn=limited(resource.RLIMIT_AS, limit)).stdout


def test_the_128_node_sweep_fits_in_200_mb():
    assert (
        len(
            with_memory_limit(
                200 * 10**6, "predict allreduce --platform dgx-h100 --nodes 128 --sizes 8:8GiB"
            ).splitlines()
        )
        == 43
    )


def test_a_million_ranks_fit_in_4_gb():
    row = with_memory_limit(4 * 10**9, "predict allreduce --nodes 16384 --size 8").splitlines()[4].split()
    assert row[:2] == ["16384", "1048576"]
    assert float(row[4]) > results("allreduce --nodes 128 --size 8")[0]["time_us"]


def test_a_sweep_over_sizes_and_node_counts():
    rows = results("allreduce --platform dgx-h100 --nodes 2,8,128 --sizes 8:8GiB")
    assert [(row["nodes"], row["ranks"], row["bytes"]) for row in rows] == [
        (nodes, 8 * nodes, 2**power) for nodes in (2, 8, 128) for power in range(3, 34)
    ]
    for row in rows:
        assert sum(row["critical_path_us"].values()) == pytest.approx(row["time_us"])
        assert row["busbw_GBps"] < 2 * 8 * 48.6
    assert (rows[-31]["algorithm"], rows[-31]["protocol"], rows[-31]["limited_by"]) == ("tree", "LL", "latency")
    assert rows[-1]["limited_by"] in ("nic", "nvlink")


@pytest.mark.parametrize(
    ("words", "buffer", "factor"),
    [
        ("allreduce", 1, 2 * 15 / 16),
        ("allgather", 1, 15 / 16),
        ("reduce-scatter", 1, 15 / 16),
        ("alltoall", 1, 15 / 16),
        ("bcast", 1, 1),
        ("allgather --library mpich", 16, 15 / 16),
        ("reduce-scatter --library openmpi", 1, 15 / 16),
    ],
)
def test_bandwidths_are_those_of_nccl_tests(words, buffer, factor):
    (row,) = results(f"{words} --platform dgx-a100 --nodes 2 --size 16MB")
    assert row["algbw_GBps"] == pytest.approx(buffer * 16e3 / row["time_us"])
    assert row["busbw_GBps"] == pytest.approx(row["algbw_GBps"] * factor)


def test_all_algorithms_are_ranked():
    small, large = (
        results(f"allreduce --nodes 16 --size {size} --algorithm all --set mpi.overhead=1us --platform", SIMPLE)
        for size in ("8", "64MB")
    )
    assert [row["time_us"] for row in large] == sorted(row["time_us"] for row in large)
    assert {"ring", "tree", "recursive-doubling", "rabenseifner", "node-aware"} <= {row["algorithm"] for row in small}
    assert (small[0]["algorithm"], large[0]["algorithm"]) == ("recursive-doubling", "rabenseifner")


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("allreduce --platform dgx-a100 --nodes 1", "nvlink"),
        ("allreduce --platform dgx-a100 --nodes 4", "nic"),
        ("allreduce --platform dgx-a100 --nodes 4 --set node.pcie.generation=3", "pcie"),
        ("allreduce --platform dgx-a100 --nodes 4 --set nccl.channels=2", "gpu-channel"),
        ("allreduce --platform pcie-8gpu --nodes 1 --set node.socket_link.bandwidth=5GB/s", "socket-link"),
        ("alltoall --nodes 64 --ranks-per-node 1 --set network.oversubscription=8", "fabric"),
        ("allreduce --nodes 1", "memory"),
    ],
)
def test_the_limit_is_named(words, limit):
    assert results(f"{words} --size 1GiB")[0]["limited_by"] == limit


def test_tensor_and_data_parallel_groups():
    machine = "allreduce --platform dgx-h100 --size 1GiB --set network.efficiency=0.972 --set nccl.efficiency=1"
    (tensor,) = results(f"{machine} --nodes 16 --group-size 8")
    (data,) = results(f"{machine} --nodes 16 --group-size 16 --group-stride 8")
    assert tensor["time_us"] == results(f"{machine} --nodes 1")[0]["time_us"]
    assert (data["group_size"], data["limited_by"]) == (16, "nic")
    assert data["busbw_GBps"] == pytest.approx(48.6, rel=0.02)


def test_gpudirect_beats_staging():
    words = "sendrecv --platform dgx-a100 --nodes 2 --ranks-per-node 1 --library openmpi --buffers device --size 4MiB"
    assert results(f"{words} --set node.gpu.gpudirect_rdma=never")[0]["time_us"] > 1.5 * results(words)[0]["time_us"]


def test_the_seed_varies_only_hashed_routes():
    def times(routing):
        words = f"alltoall --nodes 64 --ranks-per-node 1 --size 1MB --set network.routing={routing}"
        return [results(f"{words} --seed {seed}")[0]["time_us"] for seed in (1, 1, 2)]

    hashed, static = times("hashed"), times("static")
    assert hashed[0] == hashed[1] != hashed[2]
    assert static[0] == static[2] < hashed[0]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("MPI_Allreduce", "allreduce"),
        ("all_reduce_perf", "allreduce"),
        ("osu_bcast", "bcast"),
        ("broadcast", "bcast"),
        ("ReduceScatter", "reduce-scatter"),
    ],
)
def test_the_benchmarks_spellings(spelling, name):
    assert as_json(f"predict {spelling} --nodes 1 --size 8")["collective"] == name


def test_what_nccl_lacks_goes_to_mpi_and_says_so():
    assert as_json("predict barrier --platform dgx-1")["library"] == "mpich"
    assert (
        "with MPICH, host buffers"
        in ranksim("predict allreduce --platform dgx-1 --size 8 --algorithm rabenseifner").stdout
    )


def test_large_sizes_are_exact():
    no_hops = "--set nccl.simple.network_hop=0us --set nccl.simple.local_hop=0us"
    rows = results(f"allgather --platform dgx-h100 --sizes 4294967297,6467616768,1TiB {no_hops}")
    assert [row["bytes"] for row in rows] == [2**32 + 1, 6467616768, 2**40]
    assert rows[2]["time_us"] == pytest.approx(256 * rows[0]["time_us"], rel=0.01)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("alreduce --size 8", 'did you mean "allreduce"?'),
        ("allreduce", "needs a size"),
        ("allreduce --sizee 8", 'did you mean "--size"?'),
        ("allreduce --size", "--size needs a value"),
        ("allreduce --size 1 GiB", '"GiB" was not expected'),
        ("allreduce --size=-8", "zero or more"),
        ("allreduce --sizes 1G:8", "ends before it starts"),
        ("allreduce --size 8 --nodes 1,024", "without separators"),
        ("allreduce --size 8 --nodes 0", '--nodes: "0" is not a whole number'),
        ("allreduce --size 8 --nodes 2000000", "over the limit"),
        ("allreduce --size 8 --platform dgx-h10", 'did you mean "dgx-h100"?'),
        ("allreduce --size 8 --algorithm bruck", 'MPICH has no "bruck" for allreduce'),
        ("allreduce --size 8 --library nccl", "cpu-hdr has no GPUs"),
        ("scan --size 8 --platform dgx-1 --library nccl", "NCCL has no scan"),
        ("allreduce --size 8 --platform dgx-1 --ranks-per-node 9", "more than the 8 GPUs"),
        ("allreduce --size 8 --group-size 7", "do not divide into groups of 7"),
        ("alltoall --size 1MiB --nodes 65536 -ppn 1", "messages, over the limit"),
    ],
)
def test_bad_input(words, complaint):
    assert complaint in refusal(f"predict {words}")


def test_results_go_to_a_file_whole_or_not_at_all(tmp_path):
    target = tmp_path / "result.json"
    assert "busbw" in ranksim("predict bcast --size 8 --json", target).stdout
    written = target.read_text()
    refusal("predict bcast --size 8 --group-size 7 --json", target)
    assert target.read_text() == written == ranksim("predict bcast --size 8 --json -").stdout
    assert list(tmp_path.iterdir()) == [target]


def test_a_rough_alltoall_is_near_and_takes_sizes_that_messages_cannot():
    """Hashed routes cannot be folded."""
    question = "predict alltoall --algorithm pairwise --size 64KiB --set network.routing=hashed --nodes"
    rough, usual = (as_json(f"{question} 8 {option}")["results"][0]["time_us"] for option in ("--rough", ""))
    assert 0.95 * usual < rough <= usual
    assert "--rough" in refusal(f"{question} 1024")
    assert as_json(f"{question} 1024 --rough")["results"][0]["time_us"] > 100 * usual
