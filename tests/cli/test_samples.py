"""Other people's traces and machines, whose counts are checked against readings made here."""

import gzip
import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from conftest import SAMPLES, as_json, execute, needs, ranksim, refusal

pytestmark = pytest.mark.skipif(not SAMPLES.exists(), reason="unavoidable: the samples are not beside this checkout")


def samples(*patterns):
    paths = sorted(path for pattern in patterns for path in SAMPLES.glob(pattern))
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def counts(path, *more):
    result = as_json("replay", path, *more)
    assert result["time_us"] > 0
    return result["ranks"], *(result["counts"][key] for key in ("messages", "message_bytes", "collectives"))


@needs("otf2-print")
@samples("traces/otf2/*")
def test_otf2(path):
    events = execute("otf2-print", path / "traces.otf2").stdout
    ranks = len(list(path.glob("traces/*.evt")))
    lengths = [int(length) for length in re.findall(r"^MPI_I?SEND .*Length: (\d+)", events, re.MULTILINE)]
    calls = re.findall(
        r"^MPI_COLLECTIVE_END +(\d+) .*Operation: (?!\w+_HANDLE).*Communicator: (.*?>)", events, re.MULTILINE
    )
    one_member = {group: location for location, group in calls}
    definitions = execute("otf2-print", "-G", path / "traces.otf2").stdout
    selves = "|".join(re.findall(r"^GROUP +(\d+) .*COMM_SELF", definitions, re.MULTILINE))
    alone = tuple(
        f"<{each}>" for each in re.findall(rf"^COMM +(\d+) .*Group: \S+ <(?:{selves})>", definitions, re.MULTILINE)
    )
    collectives = sum(one_member[group] == location and not group.endswith(alone) for location, group in calls)
    assert counts(path) == (ranks, len(lengths), sum(lengths), collectives)


def test_otf2_keeps_regions_and_opens_gzipped(tmp_path):
    path = SAMPLES / "traces/otf2/pingpong-2"
    assert as_json("replay --region *main*", path)["counts"]["messages"] == 16
    copy = shutil.copytree(path, tmp_path / "copy", copy_function=shutil.copyfile)
    execute("chmod", "-R", "u+w", copy)
    execute("gzip", "-r", copy)
    assert counts(copy) == counts(path)
    (copy / "traces/1.evt.gz").unlink()
    assert "1.evt" in refusal("replay", copy)


@samples("traces/goal/*/*")
def test_goal(path):
    sizes = [int(size) for size in re.findall(r"send (\d+)b", path.read_text())]
    assert counts(path) == (path.read_text().count("{"), len(sizes), sum(sizes), 0)


@samples("traces/simgrid-ti/*/actions_*", "traces/simgrid-ti/recorded-32", "traces/simgrid-ti/split-2")
def test_simgrid(path):
    files = path.glob("*/*") if path.is_dir() else [path]
    lines = [line.split() for file in files for line in file.read_text().splitlines() if line[:1].isdigit()]
    sizes = [float(words[4]) for words in lines if words[1] in ("send", "isend")]
    collectives = [w for w in lines if w[0] == "0" and re.search("all(?!$)|cast|reduce|gather|barrier", w[1])]
    assert counts(path) == (len({words[0] for words in lines}), len(sizes), sum(sizes), len(collectives))


def take_number(data, at):
    end = next(index for index in range(at, len(data)) if data[index] < 128) + 1
    return sum((byte & 127) << 7 * index for index, byte in enumerate(data[at:end])), end


def protobuf_fields(data, keyed=True):
    at = 0
    while at < len(data):
        key, at = take_number(data, at) if keyed else (2, at)
        value, at = take_number(data, at)
        if key & 7 == 2:
            value, at = data[at : at + value], at + value
        yield key >> 3, value


def chakra_sizes(file, kind):
    for _, message in protobuf_fields(file.read_bytes(), keyed=False):
        fields = list(protobuf_fields(message))
        if (3, kind) in fields:
            attributes = [list(protobuf_fields(value)) for number, value in fields if number == 10]
            yield from (each[1][1] for each in attributes if each[0] == (1, b"comm_size"))


@samples("traces/chakra/r*", "traces/chakra/microbench-8/*")
def test_chakra(path):
    files = sorted(path.glob("*.et"))
    sent = [size for file in files for size in chakra_sizes(file, 5)]
    assert counts(path) == (len(files), len(sent), sum(sent), len(list(chakra_sizes(files[0], 7))))


def test_a_partial_chakra_trace_says_what_is_missing():
    path = SAMPLES / "traces/chakra/partial-pytorch-rank0"
    assert "-np" in refusal("replay", path)
    assert counts(path, "-np", 2) == (2, 0, 0, len(list(chakra_sizes(path / "chakra.0.et", 7))))


@samples("traces/kineto/*")
def test_kineto(path):
    profile = json.loads(gzip.decompress(min(path.iterdir()).read_bytes()))
    names = [event["name"] for event in profile["traceEvents"] if event.get("cat") == "kernel"]
    exchanges = [name for name in names if re.search("^nccl|multimem_all_reduce", name)]
    assert counts(path) == (profile["distributedInfo"]["world_size"], 0, 0, len(exchanges))


def imported(tmp_path, *paths):
    assert "assumed   " in ranksim("platform import -o", tmp_path / "p.json", *paths).stderr
    assert as_json("predict allreduce --size 1MiB --ranks-per-node 2 --platform", tmp_path / "p.json")["results"]
    return as_json("platform show", tmp_path / "p.json"), json.loads((tmp_path / "p.json").read_text())


@samples("machines/nvidia-smi-topo/*")
def test_nvidia_smi(tmp_path, path):
    rows = [line.split() for line in path.read_text().splitlines() if re.match(r"\s*\w+\s.*\sX(\s|$)", line)]
    gpus = [row for row in rows if row[0].startswith("GPU")]
    widths = [int(cell[2:]) for row in gpus for cell in row if cell.startswith("NV")]
    shown, file = imported(tmp_path, path)
    assert (shown["gpus_per_node"], shown["nics_per_node"]) == (len(gpus), len(rows) - len(gpus))
    nvlink = file["node"].get("nvlink", {})
    if len(set(widths)) == 1:
        assert nvlink["links_per_gpu"] == widths[0]
    else:
        assert sum(link["count"] for link in nvlink.get("mesh", [])) == sum(widths) / 2


@samples("machines/nccl-topo/*")
def test_nccl_xml(tmp_path, path):
    root = ElementTree.parse(path)
    gpus = root.findall(".//gpu") or [pci for pci in root.iter("pci") if pci.get("class").startswith("0x0302")]
    nics = root.findall(".//net") or [pci for pci in root.iter("pci") if pci.get("class").startswith("0x02")]
    shown, file = imported(tmp_path, path)
    assert shown["gpus_per_node"] == len(gpus)
    assert shown["nics_per_node"] == (1 if "rtx4090" in path.name else len(nics))  # the others there are virtual
    if links := sum(int(link.get("count")) for link in gpus[0].iter("nvlink")):
        assert file["node"]["nvlink"]["links_per_gpu"] == links


@samples("machines/hwloc/*")
def test_hwloc(tmp_path, path):
    objects = list(ElementTree.parse(path).iter("object"))
    shown, _ = imported(tmp_path, path)
    assert shown["cores_per_node"] == sum(each.get("type") == "Core" for each in objects)
    assert shown["gpus_per_node"] == sum(each.get("pci_type", "").startswith("0302") for each in objects)


@samples("machines/slurm-topology/*")
def test_slurm(tmp_path, path):
    text = re.sub("#.*", "", path.read_text())
    lists = ",".join(re.findall(r"\bNodes=(\S+)", text))
    nodes = lists.count(",") + 1 + sum(int(last) - int(first) for first, last in re.findall(r"[\[,](\d+)-(\d+)", lists))
    shown, _ = imported(tmp_path, path)
    assert shown["nodes"] == nodes
    assert shown["switches"] == (text.count("SwitchName") or text.count("BlockName") + 1)


def test_ibnetdiscover_combines_with_a_node(tmp_path):
    path = SAMPLES / "machines/ibnetdiscover/dgx-ndr.txt"
    text = path.read_text()
    hosts = re.findall(r'^Ca\s.*# "(?!localhost|ubuntu)(\S+) (?:mlx5_|HCA-)\d+"', text, re.MULTILINE)
    whole = sum(hosts.count(host) == 4 for host in set(hosts))
    trunks = sum(
        len(re.findall(r'^\[\d+\]\s+"S-', block, re.MULTILINE)) for block in text.split("\n\n") if "\nSwitch" in block
    )
    shown, _ = imported(tmp_path, SAMPLES / "machines/nvidia-smi-topo/h200-raw-escapes.txt", path)
    assert (shown["nodes"], shown["gpus_per_node"], shown["nics_per_node"]) == (whole, 8, 4)
    assert (shown["switches"], shown["cables"]) == (text.count("\nSwitch"), 4 * whole + trunks / 2)
    assert "not a whole fabric" in refusal("platform import", path.with_name("partial-ports-format.txt"))
