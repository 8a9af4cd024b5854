"""Recording under the real MPI libraries."""

import re

import pytest
from conftest import as_json, execute, needs, ranksim, refusal

OPEN_MPI = ("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe")
LAUNCHERS = {"mpich": ("mpirun.mpich",), "openmpi": OPEN_MPI}
pytestmark = [needs("mpirun.mpich"), needs("mpirun.openmpi")]


def compiler_for(source, library):
    return (f"mpi{'cc' if source.endswith('.c') else 'f90'}.{library}",)


def sends(trace):
    """The program's own, without those that a library makes to set things up."""
    return re.findall(r"send.* (to=\d+ bytes=\d+).* call=MPI_\w*[sS]end", ranksim("trace", trace).stdout)


def record(build, trace, library, source):
    compiler = compiler_for(source, library)
    if "on 2 ranks" not in execute(*LAUNCHERS[library], "-np", 2, build("examples/pi.c", (f"mpicc.{library}",))).stdout:
        pytest.skip(f"this {library} cannot start two ranks together")
    ranksim("record -o", trace, "--", *LAUNCHERS[library], "-np", 2, build(source, compiler), cwd=trace.parent)
    return as_json("replay", trace)


@pytest.mark.parametrize("library", LAUNCHERS)
@pytest.mark.parametrize("source", ["tests/mpi/movement.c", "tests/mpi/nonblocking.c", "tests/fortran/module.f90"])
def test_a_recording_has_the_messages_of_a_simulated_run(build, tmp_path, library, source):
    recorded = record(build, tmp_path / "real", library, source)
    ranksim("run -np 2 --trace", tmp_path / "simulated", build(source, compiler_for(source, "mpich")), cwd=tmp_path)
    assert recorded["counts"]["collectives"] > 0
    assert recorded["library"] == library
    assert sends(tmp_path / "real") == sends(tmp_path / "simulated")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["real", "simulated"]


@pytest.mark.parametrize("library", LAUNCHERS)
def test_one_sided_calls_are_recorded(build, tmp_path, library):
    assert record(build, tmp_path / "trace", library, "tests/mpi/windows.c")["counts"]["accesses"] > 0
    assert "lock=exclusive" in ranksim("trace", tmp_path / "trace").stdout


def test_compute_and_calls_are_recorded(build, tmp_path):
    result = record(build, tmp_path / "trace", "mpich", "examples/pi.c")
    assert result["recorded_time_us"] > result["critical_path_us"]["compute"] > 0
    assert len(re.findall(r"allreduce .*bytes=8 .*MPI_Allreduce", ranksim("trace", tmp_path / "trace").stdout)) == 2


def test_a_command_without_mpi_leaves_no_trace(tmp_path):
    assert "was not written" in refusal("record -o", tmp_path / "trace", "--", "true")
    ranksim("record -o", tmp_path / "trace", "--", "sh", "-c", "exit 7", status=7)
    assert not list(tmp_path.iterdir())
