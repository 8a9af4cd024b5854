"""An installed copy, moved after installing, with a space in its path."""

import shutil

from conftest import BUILD, execute


def test_an_installed_copy_predicts_compiles_and_runs(tmp_path):
    execute("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "my tools")
    installed = prefix / "bin/ranksim"
    assert "tree" in execute(installed, "predict", "allreduce", "--platform", "dgx-h100", "--size", "8").stdout
    assert str(BUILD) not in execute(installed, "cc", "-show").stdout
    execute(installed, "cc", "-c", prefix / "share/ranksim/examples/pi.c", cwd=tmp_path)
    execute(installed, "cc", "pi.o", cwd=tmp_path)
    script = 'eval "$("$0" env)" && mpicc "$1" && mpirun -np 2 ./a.out'
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    assert (
        "with counted compute"
        in execute("sh", "-c", script, installed, prefix / "share/ranksim/examples/pi.c", cwd=elsewhere).stderr
    )
    (elsewhere / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.18)
        project(app C)
        find_package(MPI REQUIRED)
        add_executable(pi "{prefix}/share/ranksim/examples/pi.c")
        target_link_libraries(pi MPI::MPI_C)""")
    script = 'eval "$("$0" env)" && cmake -B b . && cmake --build b && mpirun -np 2 b/pi'
    assert "on 2 ranks" in execute("sh", "-c", script, installed, cwd=elsewhere).stdout
    assert "pi is 3.14159265" in execute(installed, "run", "-np", 4, "./a.out", cwd=tmp_path).stdout
    if shutil.which("mpirun.openmpi"):
        execute("mpicc.openmpi", prefix / "share/ranksim/examples/pi.c", "-o", tmp_path / "real")
        launch = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np", 2, "./real"]
        execute(installed, "record", "-o", "my trace", "--", *launch, cwd=tmp_path)
        assert "holds        2 ranks" in execute(installed, "replay", "my trace", cwd=tmp_path).stdout
