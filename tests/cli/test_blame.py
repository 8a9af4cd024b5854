"""The verdict names what really holds a GPU collective back, as shown by the change that then helps."""

import pytest
from conftest import as_json

RING = "allreduce --platform dgx-h100-data-sheet --nodes 4 --size 1GiB --algorithm ring"


def predicted(words, *more):
    return as_json(f"predict {words}", *more)["results"][0]


@pytest.mark.parametrize("shortcuts", ["", "--plain"])
@pytest.mark.parametrize("severity", [0.3, 3])
def test_a_ring_behind_other_jobs(severity, shortcuts):
    ring = f"allreduce --platform dgx-a100-data-sheet --nodes 4 --size 256MiB --algorithm ring {shortcuts}"
    alone = predicted(ring)
    slowed = predicted(f"{ring} --set network.background.share=1 --set network.background.severity={severity}")
    assert slowed["time_us"] > 1.2 * alone["time_us"]
    assert (alone["limited_by"], alone["bottleneck"]) == ("nic", "bandwidth")
    assert (slowed["limited_by"], slowed["bottleneck"]) == ("fabric", "background")


def test_a_ring_that_meets_no_other_job():
    ring = "allreduce --platform dgx-a100-data-sheet --nodes 4 --size 1GiB --algorithm ring"
    assert predicted(f"{ring} --set network.background.share=0.000001")["limited_by"] == "nic"


@pytest.mark.parametrize("nic", [0, 3, 7])
def test_a_dead_nic(nic):
    row = predicted(f"{RING} --set", f'slow=[{{"name": "node1.nic{nic}", "dead": true}}]')
    assert (row["bottleneck"], row["culprit"]) == ("degraded-link", f"node1.nic{nic}")
    assert "is dead, so node" in row["verdict"]


def test_a_dead_nic_where_rails_are_apart():
    row = predicted(f"{RING} --set network.rails=only --set", 'slow=[{"name": "node2.nic3", "dead": true}]')
    assert (row["bottleneck"], row["culprit"]) == ("degraded-link", "node2.nic3")


@pytest.mark.parametrize("collective", ["allreduce", "alltoall"])
def test_sockets(collective):
    words = f"{collective} --platform dgx-h100-data-sheet --nodes 2 --size 1GiB -x NCCL_IB_DISABLE=1"
    row = predicted(words)
    assert (row["limited_by"], row["bottleneck"]) == ("cpu-copy", "cores")
    assert "TCP sockets" in row["verdict"]
    assert predicted(f"{words} --set nccl.proxy.socket_rate=10GB/s")["time_us"] < 0.7 * row["time_us"]


def test_the_block_of_nvshmem():
    row = predicted("alltoall --platform dgx-h100-data-sheet --nodes 1 --library nvshmem --size 64MiB")
    assert row["limited_by"] == "gpu-channel"


@pytest.mark.parametrize(
    "words",
    [
        "sendrecv --nodes 19",  # A peer has one channel.
        "scatter --nodes 3",  # The root's peers share its channels.
        "alltoall --nodes 32 -x NCCL_MAX_NCHANNELS=1",  # This is timed in batches.
    ],
)
def test_sends_with_too_few_channels(words):
    words += " --platform dgx-h100-data-sheet --size 1GiB --set nccl.p2p.channel_rate="
    row = predicted(f"{words}5GB/s")
    assert (row["limited_by"], row["bottleneck"]) == ("gpu-channel", "channels")
    assert predicted(f"{words}10GB/s")["time_us"] == pytest.approx(row["time_us"] / 2, rel=0.05)
