"""Descriptions of machines, written here."""

import json
import os

import pytest
from conftest import as_json, ranksim, refusal

TOPO = """\
\tGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity
GPU0\t X \tNV4\tPIX\t0-7\t0
GPU1\tNV4\t X \tSYS\t8-15\t1
NIC0\tPIX\tSYS\t X
"""
SLURM = "SwitchName=top Switches=leaf[1-2]\nswitchname=leaf1 nodes=n[01-03]\nSwitchName=leaf2 Nodes=n04,n05 # two\n"
NCCL = """<system version="1"><cpu numaid="0"><pci busid="0:1:0.0" class="0x060400">
<pci busid="0:2:0.0" class="0x030200" link_speed="16 GT/s" link_width="16"><gpu dev="0" sm="80"/></pci>
<pci busid="0:3:0.0" class="0x020700"><nic><net name="mlx5_0" speed="200000"/></nic></pci>
</pci></cpu></system>"""
FABRIC = """\
Switch 4 "S-01" # "leaf" base port 0 lid 1 lmc 0
[1] "H-0a"[1](0a) # "a mlx5_0" lid 2 4xEDR
[2] "H-0b"[1](0b) # "b mlx5_0" lid 3 4xEDR

Ca 1 "H-0a" # "a mlx5_0"
[1](0a) "S-01"[1] # lid 2 lmc 0 "leaf" lid 1 4xEDR

Ca 1 "H-0b" # "b mlx5_0"
[1](0b) "S-01"[2] # lid 3 lmc 0 "leaf" lid 1 4xEDR
"""


@pytest.fixture(name="paths")
def saved_descriptions(tmp_path):
    def paths(*texts):
        for number, text in enumerate(texts):
            (tmp_path / f"d{number}").write_text(text)
        return [tmp_path / f"d{number}" for number in range(len(texts))]

    return paths


def test_a_node_and_a_fabric_combine(paths, tmp_path):
    result = ranksim("platform import -o", tmp_path / "p.json", *paths(TOPO, SLURM))
    assert "assumed   each NIC has a cable" in result.stderr
    shown = ranksim("platform show", tmp_path / "p.json").stdout
    for words in ("5 nodes", "2 sockets of 8 cores", "mesh of 4 links", "cpu0: pcie0 (gpu0, nic0)", "switches   3"):
        assert words in shown


def test_rates_come_from_the_descriptions(paths, tmp_path):
    ranksim("platform import -o", tmp_path / "p.json", *paths(NCCL))
    shown = ranksim("platform show", tmp_path / "p.json").stdout
    for words in ("1 x A100", "26 GB/s a link", "200 Gb/s"):
        assert words in shown
    ranksim("platform import -o", tmp_path / "p.json", *paths(FABRIC))
    assert as_json("platform show", tmp_path / "p.json")["bisection_GBps"] == 12.5


def test_a_pasted_copy_gives_the_same_platform():
    pasted = "$ nvidia-smi topo -m\r\n" + TOPO.expandtabs().replace("\n", "\r\n")
    assert ranksim("platform import -", input=pasted).stdout == ranksim("platform import -", input=TOPO).stdout


def test_this_machine():
    cpu = json.loads(ranksim("platform import this-machine").stdout)["node"]["cpu"]
    assert len(os.sched_getaffinity(0)) <= cpu["sockets"] * cpu["cores"] * cpu["threads"] <= os.cpu_count()


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ([TOPO, NCCL], "both describe a node"),
        ([TOPO.rsplit("GPU1\t", 1)[0]], "GPU1"),
        ([SLURM.replace("1-2", "1-3")], "leaf3"),
        ([NCCL[:-20]], "d0:"),
        (["hello"], "no description that ranksim knows"),
    ],
)
def test_a_fault_is_named(paths, texts, words):
    assert words in refusal("platform import", *paths(*texts))


GPU = '<gpu dev="0" sm="80"/>'
HWLOC = """<topology><object type="Package"><object type="L3Cache" depth="3" cache_size="8388608">
<object type="L2Cache" depth="2" cache_size="524288"><object type="Core"><object type="PU"/></object></object></object>
{}</object>{}</topology>"""
A100_CARD = '<object type="PCIDev" pci_type="0302 [10de:20f1]"/>'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (NCCL.replace(GPU, '<gpu dev="0" sm="90"><c2c bw="44712" count="10"/></gpu>'), "C2C link between a GPU"),
        (NCCL.replace(GPU, '<gpu dev="0" sm="90"><c2c bw="44712" count="5"/></gpu>'), "of 224 GB/s"),
        (NCCL.replace(GPU, '<gpu dev="0"><xgmi target="0:9:0.0" count="1"/></gpu>'), "<xgmi> is left out"),
        (NCCL.replace(GPU, '<gpu dev="0"><nvlink target="0:9:0.0" tclass="0x068001"/></gpu>'), "to a processor"),
        (NCCL.replace("16 GT/s", "64 GT/s"), "shows 64 GT/s"),
        (NCCL.replace('speed="200000"', 'speed="200000" coll="1"'), "SHARP"),
        (TOPO.replace("0-7\t0", "0-7\t0\t2"), "C2C"),
        (SLURM.replace("# two", "LinkSpeed=100"), "LinkSpeed"),
        (FABRIC.replace("4xEDR", "4xGDR"), "missing or unknown"),
        (HWLOC.format("", '<distances2hetero name="XGMIBandwidth"/>'), "XGMIBandwidth"),
        (HWLOC.format('<object type="PCIDev" pci_type="1200 [1da3:1020]"/>', ""), "1 accelerator left out"),
    ],
)
def test_what_a_platform_cannot_hold_is_listed(paths, text, words):
    assert any(words in line for line in as_json("platform import", *paths(text))["assumed"])


def test_what_a_description_says_is_kept(paths):
    def imported(text):
        return as_json("platform import", *paths(text))["platform"]

    assert imported(NCCL)["network"] == {"technology": "hdr"}
    roce = imported(NCCL.replace("0x020700", "0x020000").replace("<net ", '<net port="1" gdr="0" '))
    assert roce["network"] == {"technology": "roce", "bandwidth": "200Gb/s"}
    assert roce["node"]["gpu"]["gpudirect_rdma"] == "never"
    node = imported(HWLOC.format(A100_CARD * 2, ""))["node"]
    assert (node["cpu"]["cache"], node["cpu"]["shared_cache"]) == ("512 KiB", "8 MiB")
    assert node["nvlink"]["switches"] == 0
