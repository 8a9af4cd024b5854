"""What a result leaves out or does not follow is said, in every output."""

import csv
import json
import os

import pytest
from conftest import SOURCE, as_json, ranksim

HALO = SOURCE / "examples/halo.trace.txt"
NCCL = "predict allreduce --platform dgx-h100 --nodes 2 --size 1MiB"
MPICH = "predict allreduce --nodes 2 --size 8"
PARTIAL = "--compute none --timing-only"


def kinds(result):
    return {caveat["kind"] for caveat in result["caveats"]}


def warnings(setting, words, *more, **options):
    return ranksim(words, *more, env={**os.environ, **dict([setting.split("=")])}, **options).stderr


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("NCCL_IB_DISABLE=1", NCCL),
        ("NCCL_ALGO=Ring", NCCL),
        ("NCCL_SOMETHING_NEW=1", NCCL),
        ("NCCL_MAX_NCHANNELS=2", f"sweep {NCCL}"),
        ("NVSHMEM_DISABLE_P2P=1", f"{NCCL} --library nvshmem"),
        ("MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=smp", MPICH),
        ("OMPI_MCA_btl=tcp,self", f"{MPICH} --library openmpi"),
        ("OMPI_MCA_btl=tcp,self", MPICH),
        ("MPIR_CVAR_NOLOCAL=1", f"replay {HALO}"),
        ("UCX_TLS=tcp", f"sweep replay {HALO} --nodes 1,2"),
    ],
)
def test_a_setting_that_is_not_followed_is_named_once(setting, words):
    assert warnings(setting, words).count(f"{setting} is not followed") == 1


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("NCCL_DEBUG=INFO", NCCL),
        ("NCCL_HOME=/opt/nccl", NCCL),
        ("NCCL_IB_DISABLE=0", NCCL),
        ("NCCL_IB_DISABLE=1", MPICH),
        ("OMPI_MCA_plm_rsh_agent=ssh", f"{MPICH} --library openmpi"),
    ],
)
def test_a_setting_that_cannot_matter_is_not(setting, words):
    assert warnings(setting, words) == ""


def test_a_run_names_settings_from_wherever_they_come(build, tmp_path):
    program = build("tests/programs/told_to_work.c")
    for words in [["-x", "MPIR_CVAR_NOLOCAL=1", program], ["env", "MPIR_CVAR_NOLOCAL=1", program], [program, "setenv"]]:
        assert ranksim("run -q -np 4", *words, cwd=tmp_path).stderr.count("MPIR_CVAR_NOLOCAL=1 is not followed") == 1
    assert "OMPI_MCA_pml" in ranksim("run -q -np 2 -x OMPI_MCA_pml=ob1", program, cwd=tmp_path).stderr
    assert ranksim("run -q -np 2 -x MPICH_ASYNC_PROGRESS=1", program, cwd=tmp_path).stderr == ""


def test_nccls_file_of_settings_counts(tmp_path):
    (tmp_path / ".nccl.conf").write_text("# NCCL_SHM_DISABLE=1\r\nNCCL_P2P_DISABLE = 1\r\n")
    [line] = warnings(f"HOME={tmp_path}", NCCL).splitlines()
    assert "NCCL_P2P_DISABLE=1" in line and ".nccl.conf" in line


@pytest.mark.parametrize("name", ["run.trace", "run.txt"])
def test_a_runs_caveats_reach_its_outputs_and_its_replays(build, tmp_path, name):
    outputs = f"--trace {name} --json run.json --timeline timeline.json"
    ranksim(f"run -np 2 {PARTIAL} -x UCX_TLS=tcp {outputs}", build("examples/heat.c"), cwd=tmp_path)
    wanted = {"compute-left-out", "timing-only", "not-followed"}
    assert wanted <= kinds(json.loads((tmp_path / "run.json").read_text()))
    events = json.loads((tmp_path / "timeline.json").read_text())["traceEvents"]
    assert wanted <= {event["args"]["kind"] for event in events if event.get("cat") == "caveat"}

    ranksim(f"trace {name} -o converted.trace", cwd=tmp_path)
    assert wanted | {"compute-as-recorded"} <= kinds(as_json("replay", tmp_path / "converted.trace"))
    text = ranksim("replay", tmp_path / name).stdout
    assert "compute is left out" in text and "timing only" in text
    assert "B: compute is left out" in ranksim("compare run.json run.json", cwd=tmp_path).stdout


def test_they_pass_through_otf2(build, tmp_path):
    result = ranksim(f"run -np 2 {PARTIAL} --timeline run.otf2", build("examples/heat.c"), cwd=tmp_path, status=None)
    if "libopen-trace-format2" in result.stderr:
        pytest.skip("ranksim was built without OTF2")
    assert {"compute-left-out", "timing-only"} <= kinds(as_json("replay", tmp_path / "run.otf2"))


def test_they_reach_every_output_of_a_sweep(build, tmp_path):
    outputs = "--csv out.csv --json out.json --plot out.svg --report out.html"
    for _ in ["simulated", "found finished"]:
        table = ranksim(f"sweep run -np 2,4 {PARTIAL} {outputs}", build("examples/heat.c"), cwd=tmp_path).stdout
        assert "compute is left out" in table and "timing only" in table
        for ending in ["csv", "svg", "html"]:
            assert "compute left out, timing only" in (tmp_path / f"out.{ending}").read_text()
        result = json.loads((tmp_path / "out.json").read_text())
        assert all({"compute-left-out", "timing-only"} <= kinds(each) for each in [result, *result["results"]])


def test_a_whole_run_claims_no_omission(build, tmp_path):
    ranksim("run -np 2 --json run.json", build("examples/heat.c"), cwd=tmp_path)
    assert kinds(json.loads((tmp_path / "run.json").read_text())) == {"not-measured"}


def test_a_replay_says_that_its_compute_is_as_recorded():
    assert "compute is as recorded" in ranksim("replay", HALO).stdout
    assert "compute-left-out" in kinds(as_json("replay --compute-scale 0", HALO))


def test_a_sweep_gives_the_nodes_that_were_used():
    words = f"sweep replay {HALO} --nodes 2,128"
    rows = as_json(words)["results"]
    assert [(row["nodes"], row.get("nodes_asked")) for row in rows] == [(2, None), (2, 128)]
    assert [line.split()[0] for line in ranksim(words).stdout.splitlines()[:3]] == ["nodes", "2", "2"]
    _, marked = csv.DictReader(ranksim(f"{words} --csv -").stdout.splitlines())
    assert marked["nodes"] == "2" and "--nodes is 128, but the ranks use only 2" in marked["caveats"]


def test_a_sweep_passes_on_what_its_points_warn_of(build):
    script = f"echo 'ranksim: something is amiss' >&2; exec {build('examples/pi.c')}"
    assert ranksim("sweep run -np 1,2 sh -c", script).stderr.count("something is amiss") == 1


def test_an_algorithm_that_no_call_used_is_named():
    assert "--algorithm bcast=chain was not used" in ranksim("replay --algorithm bcast=chain", HALO).stdout
