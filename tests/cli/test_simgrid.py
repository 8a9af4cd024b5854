"""SimGrid as an engine, as the reader of its XML, and as the judge of ours."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD, RANKSIM, SAMPLES, SOURCE, as_json, execute, needs, ranksim, refusal

pytestmark = pytest.mark.skipif(not (BUILD / "lib/ranksim/simgrid/reader").exists(), reason="built without SimGrid")

HEAD = (
    "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n<platform version='4.1'>\n"
)
CLUSTER = "<cluster id='c' prefix='node' suffix='' radical='0-11' speed='2Gf' bw='1GBps' lat='5us' {}/>"
FREE_CALLS = ["--set", "mpi.overhead=0ns", "--set", "mpi.eager_limit=1GB", "--set", "mpi.eager_rate=1000TB/s"]
SHAPES = {
    "backbone": "bb_bw='3GBps' bb_lat='20us'",
    "half-duplex": "sharing_policy='SHARED'",
    "fat pipe": "bb_bw='600MBps' bb_lat='20us' bb_sharing_policy='FATPIPE'",
    "fat tree": "topology='FAT_TREE' topo_parameters='2;4,3;1,2;1,1'",
    "torus": "topology='TORUS' topo_parameters='3,2,2' limiter_link='1.5GBps'",
    "dragonfly": "topology='DRAGONFLY' topo_parameters='2,1;1,1;3,1;2'",
}


def write(folder, body):
    path = folder / "a platform.xml"
    path.write_text(f"{HEAD}<zone id='world' routing='Full'>\n{body}\n</zone></platform>\n")
    return path


@pytest.fixture(scope="module")
def shift(build):
    """The last rank's time in microseconds for a shift of 10 MB by five, under SMPI and under ranksim."""

    def under_both(xml, ours, folder):
        (folder / "hosts").write_text("".join(f"node{node}\n" for node in range(12)))
        settings = [
            "network/model:CM02",
            "network/crosstraffic:0",
            "smpi/simulate-computation:no",
            "network/TCP-gamma:1e18",
        ]
        programs = [build("tests/programs/shift.c", compiler) for compiler in (("smpicc",), (RANKSIM, "cc"))]
        shutil.copy(xml, folder / "smpi.xml")
        smpi = ["smpirun", "-np", 12, "-platform", "smpi.xml", "-hostfile", "hosts", *(f"--cfg={s}" for s in settings)]
        own = [RANKSIM, "run", "-np", 12, "-ppn", 1, "--compute", "none", "--platform", ours, *FREE_CALLS]
        with ThreadPoolExecutor() as pool:
            runs = pool.map(lambda command, program: execute(*command, program, cwd=folder), (smpi, own), programs)
        return [max(map(float, run.stdout.split())) for run in runs]

    return under_both


@pytest.mark.parametrize(
    "command",
    [
        "predict allreduce --platform dgx-h100 --nodes 4 --size 64MiB",
        f"replay {SOURCE}/examples/halo.trace.txt",
        "run -np 8 -ppn 2 {heat}",
    ],
)
def test_both_engines_give_the_same_time(command, build, tmp_path):
    words = command.format(heat=build("examples/heat.c")).split()
    results = []
    for engine in ("native", "simgrid"):
        ranksim(words[0], "--engine", engine, "--json", tmp_path / "out.json", *words[1:])
        found = json.loads((tmp_path / "out.json").read_text())
        assert found["engine"] == engine
        results.append(found.get("results", [found])[0])
    assert results[1]["time_us"] == pytest.approx(results[0]["time_us"], rel=0.001)
    assert results[1]["limited_by"] == results[0]["limited_by"]


def test_simgrid_is_loaded_only_on_demand():
    assert "simgrid" not in execute("ldd", RANKSIM).stdout
    assert 'did you mean "simgrid"' in refusal("predict barrier --engine simgird")


def test_a_copy_without_simgrid_names_the_package(tmp_path):
    (tmp_path / "bin").mkdir()
    bare = shutil.copy(RANKSIM, tmp_path / "bin")
    for words in (["--engine", "simgrid"], ["--platform", write(tmp_path, CLUSTER.format(""))]):
        assert "libsimgrid-dev" in execute(bare, "predict", "barrier", *words, status=2).stderr


@needs("smpirun")
@pytest.mark.parametrize("shape", SHAPES)
def test_traffic_on_simgrids_xml_takes_as_long_as_under_smpi(shape, shift, tmp_path):
    xml = write(tmp_path, CLUSTER.format(SHAPES[shape]))
    smpi, ours = shift(xml, xml, tmp_path)
    assert ours == pytest.approx(smpi, rel=0.01)


@needs("smpirun")
@pytest.mark.parametrize(
    "platform",
    [
        "cpu-hdr --set network.radix=8 --set network.oversubscription=2",
        "cpu-hdr --set network.topology=torus",
        # SMPI favours the flows of less latency, where they share a link.
        "cpu-hdr --set network.topology=dragonfly --set network.latency=0ns --set network.switch_latency=0ns",
        "ethernet-lab",
        f"{SOURCE}/tests/platforms/cables.json",
        f"{SOURCE}/tests/platforms/routes.json",
    ],
)
def test_smpirun_takes_as_long_on_an_export(platform, shift, tmp_path):
    ranksim(f"platform export {platform} --nodes 12 --format simgrid -o", tmp_path / "out.xml")
    (tmp_path / "ours.json").write_text(ranksim(f"platform dump {platform} --nodes 12").stdout)
    smpi, ours = shift(tmp_path / "out.xml", tmp_path / "ours.json", tmp_path)
    assert ours == pytest.approx(smpi, rel=0.01)


def test_an_import_gives_the_same_times_as_its_xml_however_that_was_saved(tmp_path):
    xml = write(tmp_path, CLUSTER.format(SHAPES["fat tree"] + " core='4'"))
    report = ranksim("platform import -o", tmp_path / "imported.json", xml).stderr
    assert "12 nodes" in report
    assert "loopback" in report
    windows = tmp_path / "windows.xml"
    windows.write_bytes(xml.read_text().replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "extends.json").write_text(json.dumps({"format": 1, "extends": xml.name}))
    paths = (xml, windows, tmp_path / "imported.json", tmp_path / "extends.json")
    rows = [as_json("predict alltoall --size 1MB --platform", path)["results"][0] for path in paths]
    assert rows[0]["ranks"] == 48
    assert all(row == rows[0] for row in rows)


def test_an_xml_finds_the_files_beside_it_in_a_folder_of_any_name(tmp_path):
    folder = tmp_path / "my files, (copy 2)"
    folder.mkdir()
    (folder / "speed.txt").write_text("0 1.0\n")
    xml = write(folder, "<host id='only' speed='1Gf' speed_file='speed.txt'/>")
    assert "1 node" in ranksim("platform show", xml).stdout


@pytest.mark.skipif(not SAMPLES.exists(), reason="unavoidable: the samples are not here")
def test_the_sample_platforms_have_all_their_hosts():
    samples = sorted((SAMPLES / "machines/simgrid-platform").glob("*.xml"))
    assert samples
    for sample in samples:
        last = int(re.search(r'radical="0-(\d+)"', sample.read_text())[1])
        assert as_json("predict allreduce --size 1MB --platform", sample)["results"][0]["nodes"] == last + 1


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (CLUSTER.format("").replace("1GBps", "1GBs"), "GBs"),
        (CLUSTER.format("colour='red'"), "colour"),
        (CLUSTER.format("topology='FAT_TREE' topo_parameters='2;4,4;1,2;1,1'"), "radical"),
        ("<host id='a' speed='1Gf'/><host id='b' speed='1Gf'/>", "from a to b"),
        ("", "no hosts"),
    ],
)
def test_a_bad_xml_is_refused_with_simgrids_reason(body, complaint, tmp_path):
    message = refusal("platform check", write(tmp_path, body))
    assert "a platform.xml" in message
    assert complaint in message
    assert message.count("\n") == 1


def test_bad_routes_and_exports_are_refused():
    check = f"platform check {SOURCE}/tests/platforms/routes.json"
    assert "routes[1][0]: is not a list of links" in refusal(
        check, "--set", 'network.routed.routes=[["",""],["26",""]]'
    )
    assert "nodes[12]: row 1, column 1 is outside" in refusal(check, "--set", 'network.routed.routes=[[""]]')
    assert "has routes for 24 nodes, not 25" in refusal(check, "--nodes", 25)
    assert "would be ignored" in refusal("platform check cpu-hdr --set", 'network.routed.links=[{"name":"l"}]')
    assert "limit of 1024" in refusal("platform export cpu-hdr --nodes 2000")
    assert "--format" in refusal("platform export cpu-hdr --format astra")
