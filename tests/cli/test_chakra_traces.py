"""Chakra's traces, written here, with times derived by hand on simple-gpu.json."""

import re

import pytest
from conftest import ranksim, refusal
from test_formats import on_gpus

COMPUTE, SEND, RECEIVE = 4, 5, 6


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def chakra_node(number, kind, after=(), microseconds=0, name="node", inside=(), inputs="", **attributes):
    body = field(1, number) + field(2, name.encode()) + field(3, kind) + field(4, bytes(inside))
    body += field(5, bytes(after)) + field(7, microseconds) + field(8, field(1, inputs.encode()))
    for key, value in attributes.items():
        content = field(9, value) if isinstance(value, int) else field(29, value.encode())
        body += field(10, field(1, key.encode()) + content)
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


def save_ranks(folder, files):
    for rank, nodes in enumerate(files):
        (folder / f"step.{rank}.et").write_bytes(b"".join(nodes))
    return folder


def in_turn(letters, group):
    """As Chakra's converter writes them, sends and receives name no peer. The other nodes compute for 1 ms."""
    message = {"comm_size": 1000000, "pg_name": group}
    return [
        chakra_node(number, {"s": SEND, "r": RECEIVE}[letter], [number - 1][: number - 1], **message)
        if letter in "sr"
        else chakra_node(number, COMPUTE, [number - 1][: number - 1], 1000)
        for number, letter in enumerate(letters, 1)
    ]


def peers(trace):
    """For each rank, where its sends go, in the order of its file."""
    found = {}
    for part in re.split(r"^rank ", ranksim("trace", trace).stdout, flags=re.MULTILINE)[1:]:
        found.setdefault(int(part.split()[0]), []).extend(int(peer) for peer in re.findall(r"send .*?to=(\d+)", part))
    return list(found.values())


def test_messages_without_peers_stay_within_their_groups(tmp_path):
    trace = save_ranks(tmp_path, [in_turn("s", "4"), in_turn("r", "5"), in_turn("r", "4"), in_turn("s", "5")])
    result = on_gpus(trace)
    assert peers(trace) == [[2], [], [], [1]]
    assert result["counts"]["message_bytes"] == 2000000
    assert "4 x the peer of a send or a receive" in ranksim("replay", trace).stdout


def test_a_pipeline_s_messages_go_between_neighbours(tmp_path):
    trace = save_ranks(tmp_path, [in_turn(letters, "4") for letters in ["cscsrcrc", *["rcs" * 4] * 2, "rcrccscs"]])
    assert peers(trace) == [[1, 1], [2, 2, 0, 0], [3, 3, 1, 1], [2, 2]]
    assert on_gpus(trace)["time_us"] == pytest.approx(2 * (2 + 3) * 1000, abs=1500)


@pytest.mark.parametrize(("stages", "microbatches"), [(3, 6), (6, 9)])
def test_stages_that_alternate_forward_and_backward(tmp_path, stages, microbatches):
    def nodes_of(stage):
        ahead = stages - 1 - stage
        nodes, last = [], []
        for step in [1] * ahead + [1, -1] * (microbatches - ahead) + [-1] * ahead:
            for kind, peer in ((RECEIVE, stage - step), (COMPUTE, stage), (SEND, stage + step)):
                if 0 <= peer < stages:
                    nodes.append(chakra_node(len(nodes) + 1, kind, last, 1000 if step > 0 else 2000, comm_size=8))
                    last = last if kind == SEND else [len(nodes)]
        return nodes

    result = on_gpus(save_ranks(tmp_path, map(nodes_of, range(stages))))
    assert result["time_us"] == pytest.approx((microbatches + stages - 1) * 3000, rel=0.01)


def test_equal_counts_make_a_ring(tmp_path):
    nodes = [chakra_node(1, SEND, comm_size=8), chakra_node(2, RECEIVE, comm_size=8)]
    assert peers(save_ranks(tmp_path, [nodes] * 4)) == [[1], [2], [3], [0]]


def test_pytorch_s_call_gives_the_peer(tmp_path):
    def call(name, kind, member):
        inputs = f"[[[3, 4, 0, 2, 4, 'cuda:0']], '<Object>', {member}, 0]"
        return [
            chakra_node(1, COMPUTE, name=name, inputs=inputs, is_cpu_op=1),
            chakra_node(2, COMPUTE, name="record_param_comms", inside=[1], is_cpu_op=1),
            chakra_node(3, kind, [2], inside=[2], comm_size=8, pg_name="4"),
        ]

    calls = [("c10d::send", SEND, 3), ("c10d::send", SEND, 2), ("c10d::recv_", RECEIVE, 1), ("c10d::recv_", RECEIVE, 0)]
    trace = save_ranks(tmp_path, [[chakra_node(1, COMPUTE)], *(call(*each) for each in calls)])
    assert peers(trace) == [[], [4], [3], [], []]
    assert on_gpus(trace)["guessed"] == []


def test_messages_that_do_not_pair_up_are_refused(tmp_path):
    trace = save_ranks(tmp_path, [in_turn("ss", "4"), in_turn("r", "4")])
    assert 'group "4" name no peers, and do not pair up' in refusal("replay", trace)
