"""Other tools' traces, written here, with times derived by hand on simple.json and simple-gpu.json."""

import json

import pytest
from conftest import SIMPLE_GPU, SOURCE, as_json, ranksim, refusal, replayed

GOAL = """num_ranks 2
rank 0 {
a: send 1000000b to 1 tag 3
b: calc 5000
a requires b
}
rank 1 {
a: recv 1000000b from -1 tag -1
b: calc 20000
b irequires a
}
"""


def saved(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def on_gpus(trace, *more):
    return as_json("replay --ranks-per-node 1 --platform", SIMPLE_GPU, trace, *more)


def test_goal_is_ordered_by_its_dependencies(tmp_path):
    assert replayed(saved(tmp_path, "a", GOAL))["time_us"] == 107
    assert replayed(saved(tmp_path, "a", GOAL.replace("irequires", "requires")))["time_us"] == 127
    cycle = refusal("replay", saved(tmp_path, "a", GOAL.replace("a requires b", "a requires b\nb requires a")))
    assert "a:3" in cycle
    assert "dependency cycle" in cycle
    assert "truncated" in refusal("replay", saved(tmp_path, "a", GOAL[:-2]))
    assert "rank 2 of 3 is missing" in refusal("replay", saved(tmp_path, "a", GOAL.replace("ranks 2", "ranks 3")))


def test_simgrid_counts_elements_and_flops(tmp_path):
    lines = (
        "0 init 1\n0 compute 1e4\n0 isend 1 0 125000\n0 wait 0 1 0\n0 finalize\n1 init 1\n1 recv 0 0 125000\n1 finalize"
    )
    trace = saved(tmp_path, "a", lines)
    assert replayed(trace, "--set", "node.cpu.frequency=1GHz")["time_us"] == 112
    assert replayed(saved(tmp_path, "a", lines.replace("init 1", "init")))["counts"]["message_bytes"] == 125000
    assert "truncated" in refusal("replay", saved(tmp_path, "a", lines.removesuffix("1 finalize")))
    saved(tmp_path, "r0.txt", "0 init\n0 barrier\n0 finalize\n")
    assert '"r1.txt" of rank 1 is missing' in refusal("replay", saved(tmp_path, "index", "r0.txt\nr1.txt\n"))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def chakra_node(number, kind, after=(), microseconds=0, **attributes):
    body = field(1, number) + field(2, b"node") + field(3, kind) + field(5, bytes(after)) + field(7, microseconds)
    body += b"".join(field(10, field(1, key.encode()) + field(9, value)) for key, value in attributes.items())
    return varint(len(body)) + body


def test_chakra_overlaps_what_does_not_depend(tmp_path):
    def write(ranks, *nodes):
        for rank in ranks:
            (tmp_path / f"step.{rank}.et").write_bytes(b"".join(nodes))
        return tmp_path / "step"

    compute, allreduce = chakra_node(1, 4, microseconds=5000), {"comm_type": 0, "comm_size": 1000000}
    alone = on_gpus(write(range(2), chakra_node(2, 7, **allreduce)))
    assert alone["counts"]["collective_bytes"] == 1000000
    assert on_gpus(write(range(2), compute, chakra_node(2, 7, **allreduce)))["time_us"] == pytest.approx(5000, abs=10)
    in_turn = on_gpus(write(range(2), compute, chakra_node(2, 7, [1], **allreduce)))
    assert in_turn["time_us"] == pytest.approx(5000 + alone["time_us"])
    assert on_gpus(tmp_path / "step.0.et", "-np", 4)["ranks"] == 4
    assert "cycle" in refusal("replay", write(range(2), chakra_node(1, 4, [2]), chakra_node(2, 4, [1])))
    assert "truncated" in refusal("replay", write(range(2), compute, compute[:-1]))
    assert "rank 2" in refusal("replay", write([0, 1, 3], compute))


def kernel(number, launched, start, duration, stream, name="gemm", **more):
    common = {"ph": "X", "pid": 0, "tid": 1}
    launch = {"cat": "cuda_runtime", "name": "cudaLaunchKernel", "ts": 1000 + launched, "dur": 1}
    run = {"cat": "kernel", "name": name, "ts": 1000 + start, "dur": duration}
    return [
        common | launch | {"args": {"correlation": number}},
        common | run | {"args": {"correlation": number, "stream": stream, **more}},
    ]


def allreduce_kernel(number, launched, start, duration, stream):
    arguments = {"Collective name": "allreduce", "In msg nelems": 250000, "dtype": "Float", "Group size": 2}
    return kernel(number, launched, start, duration, stream, "ncclDevKernel_AllReduce", **arguments)


def profile(folder, rank, events):
    text = json.dumps({"distributedInfo": {"rank": rank, "world_size": 2}, "traceEvents": events[::-1]}, indent=1)
    return saved(folder, f"rank{rank}.json", text)


def test_kineto_never_takes_a_wait_for_peers_as_a_cost(tmp_path):
    for rank in range(2):
        profile(tmp_path, rank, allreduce_kernel(1, 0, 2, 90000, 20))
    alone = on_gpus(tmp_path)
    assert alone["recorded_time_us"] == 90002
    assert alone["time_us"] < 500
    for rank, work in enumerate((10, 5000)):
        profile(tmp_path, rank, kernel(1, 0, 2, work, 7) + allreduce_kernel(2, 1, 2 + work, 90000 - work, 7))
    assert on_gpus(tmp_path)["time_us"] == pytest.approx(5000 + alone["time_us"], abs=10)


def test_kineto_keeps_overlap_and_recorded_waits(tmp_path):
    overlapped = kernel(1, 0, 2, 5000, 7) + allreduce_kernel(3, 4, 6, 300, 20)
    assert on_gpus(profile(tmp_path, 0, overlapped))["time_us"] == pytest.approx(5002, abs=5)
    arguments = {"stream": 20, "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": 2, "correlation": 3}
    wait = {"ph": "X", "cat": "cuda_sync", "name": "Stream Wait Event", "ts": 1003, "dur": 1, "args": arguments}
    in_turn = [*kernel(1, 0, 2, 5000, 7), wait, *allreduce_kernel(4, 5, 5100, 300, 20)]
    assert on_gpus(profile(tmp_path, 0, in_turn))["time_us"] > 5100
    assert on_gpus(profile(tmp_path, 0, in_turn), "--compute-scale", 2)["time_us"] > 10100


def test_one_kineto_file_stands_for_all_ranks(tmp_path):
    lone = profile(tmp_path, 0, allreduce_kernel(1, 0, 2, 300, 20))
    few, many = (as_json("replay", lone, *more) for more in ([], ["-np", 64]))
    assert (few["ranks"], many["ranks"], many["nodes"]) == (2, 64, 8)
    assert many["time_us"] > few["time_us"]
    assert "truncated" in refusal("replay", saved(tmp_path, "rank0.json", lone.read_text()[:-30]))


def step(folder, **values):
    base = {"training_step": 1, "layers": 4, "compute": {"forward": "1ms", "backward": "2ms"}}
    return saved(folder, "step.json", json.dumps(base | values))


def test_a_pipeline_fills_and_drains(tmp_path):
    result = on_gpus(step(tmp_path, microbatches=8, pipeline={"size": 4, "bytes": 8}))
    assert result["time_us"] == pytest.approx((8 + 3) * 3000, rel=0.01)
    assert result["counts"]["messages"] == 2 * 3 * 8


def test_overlap_hides_all_gradients_but_the_last_layer_s(tmp_path):
    exposed, hidden = (
        on_gpus(step(tmp_path, data={"size": 4, "bytes": "1MB", "overlap": overlap}))["time_us"] - 12000
        for overlap in (False, True)
    )
    assert hidden == pytest.approx(exposed / 4)


def test_a_training_step_names_its_faults(tmp_path):
    assert 'did you mean "microbatches"' in refusal("replay", step(tmp_path, microbatch=2))
    assert "data.bytes: it is missing" in refusal("replay", step(tmp_path, data={"size": 2}))
    assert "must divide" in refusal("replay", step(tmp_path, expert={"size": 2, "bytes": 8}))


def test_a_folder_of_two_traces_is_refused(tmp_path):
    saved(tmp_path, "a.goal", GOAL)
    saved(tmp_path, "b.goal", GOAL)
    assert "has 2 traces; name one" in refusal("replay", tmp_path)
    assert "holds        2 ranks" in ranksim("replay", tmp_path / "a").stdout
    assert "no trace that ranksim knows" in refusal("replay", SOURCE / "README.md")
