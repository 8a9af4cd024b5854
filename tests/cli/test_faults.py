"""Whatever goes wrong around a command, it succeeds or says why, and leaves no process and no half of a file."""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import uuid
from pathlib import Path

import pytest
from conftest import RANKSIM, SOURCE, execute, limited, ranksim, unsanitized

HALO = SOURCE / "examples/halo.trace.txt"
MARK = "RANKSIM_TEST_MARK"


def marked_processes():
    """Those that this test has started, however indirectly. A zombie has no environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.environ[MARK].encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
    return sorted(found)


@pytest.fixture(autouse=True)
def nothing_is_left(monkeypatch, tmp_path, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv(MARK, uuid.uuid4().hex)
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.chdir(tmp_path)
    yield
    deadline = time.monotonic() + 30
    while marked_processes() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (marked_processes(), os.listdir(temporary)) == ([], [])


@pytest.fixture(name="program")
def random_program(build):
    return build("tests/programs/random.c")


def start(*words, **options):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([str(word) for word in (RANKSIM, *words)], text=True, **options)


def test_any_process_of_a_run_may_be_killed_at_any_point(program):
    words = ("run", "-np", 6, "--nodes", 3, "--json", "json", "--trace", "trace", program, 1, 1, 30)
    began = time.monotonic()
    expected = execute(RANKSIM, *words).stdout
    duration = time.monotonic() - began
    whole = {name: Path(name).read_bytes() for name in os.listdir()}
    chance, statuses = random.Random(1), set()
    for _ in range(40):
        for name in os.listdir():
            os.unlink(name)
        with start(*words) as process:
            time.sleep(duration * chance.random() ** 2)
            with contextlib.suppress(ProcessLookupError):
                os.kill(chance.choice(marked_processes() or [process.pid]), signal.SIGKILL)
            output, complaint = process.communicate(timeout=60)
        statuses.add(process.returncode)
        assert all(Path(name).read_bytes() == whole[name] for name in os.listdir() if name in whole)
        assert process.returncode == -signal.SIGKILL or set(os.listdir()) <= set(whole)
        assert {0: output == expected, 137: "was killed by signal 9" in complaint, -9: True}.get(process.returncode), (
            complaint
        )
    assert 137 in statuses


def test_a_rank_that_scribbles_over_its_channel_is_harmless_or_named(build):
    scribble = build("tests/programs/scribble.c", (RANKSIM, "cc", "--no-counting"))
    results = [ranksim("run -np 3 --nodes 3", scribble, seed, status=None) for seed in range(120)]
    assert len({result.stdout for result in results if result.returncode == 0}) == 1
    failures = [result for result in results if result.returncode != 0]
    assert len(failures) > 10
    for result in failures:
        assert result.returncode == 1 and "rank 1 " in result.stderr, result.stderr
        assert "overwrote its channel" in result.stderr


def in_own_mounts(script, *words, **options):
    enter = ("unshare", "--map-root-user", "--mount")
    if execute(*enter, "mount", "-t", "tmpfs", "none", ".", status=None).returncode != 0:
        pytest.skip("unavoidable: this user cannot mount a tmpfs")
    return execute(*enter, "sh", "-c", script, "sh", RANKSIM, *words, **options)


WRITERS = [
    "predict allreduce --sizes 8:1GiB --json",
    "predict allreduce --size 8 --report",
    "predict allreduce --size 8 --timeline",
    "platform export cpu-hdr --nodes 16 -o",
    "explain allreduce ring --report",
    f"trace {SOURCE}/examples/dense-step.json -o",
    f"replay {HALO} --report",
    "sweep predict allreduce --sizes 8:1MiB --report",
]


@pytest.mark.parametrize("words", WRITERS)
def test_a_full_disk_leaves_the_old_file(words):
    fill = "mount -t tmpfs -o size=16k none . && cd $PWD && echo old >out && ! cat /dev/zero >rest 2>&-"
    result = in_own_mounts(
        f'{fill} && {{ "$@" >/dev/null; echo $?; cat out; find . -type f | sort; }}', *words.split(), "out"
    )
    assert result.stdout == "2\nold\n./out\n./rest\n"
    assert "No space left on device" in result.stderr


@pytest.mark.parametrize("words", WRITERS)
def test_a_limit_on_the_size_of_files_leaves_the_old_one(words):
    Path("out").write_text("old")
    result = ranksim(words, "out", status=2, preexec_fn=limited(resource.RLIMIT_FSIZE, 100))
    assert "File too large" in result.stderr
    assert [path.read_text() for path in Path().rglob("*") if path.is_file()] == ["old"]


def test_a_run_that_fills_the_disk_with_its_trace(program):
    script = 'mount -t tmpfs -o size=16k none . && cd $PWD && { "$@" >/dev/null; echo $?; ls -A; }'
    result = in_own_mounts(script, "run", "-np", 4, "--trace", "trace", program, 1, 1, 400)
    assert result.stdout == "2\n" and "No space left on device" in result.stderr


def test_shared_memory_needs_no_room_in_dev_shm(build):
    script = 'mount -t tmpfs -o size=64m none /dev/shm && "$@" && ls -A /dev/shm'
    for ranks, source in [(400, "examples/pi.c"), (8, "examples/shmem_ring.c"), (4, "tests/mpi/windows.c")]:
        words = ("run", "-np", ranks, build(source))
        assert in_own_mounts(script, *words).stdout == execute(RANKSIM, *words).stdout


@pytest.mark.parametrize(
    "words",
    ["--help", "run --help", "lab", "predict barrier", f"trace {HALO}", "sweep predict barrier --nodes 2,4", "run"],
)
def test_output_that_nobody_takes(words, program):
    more = ("-np", 4, program, 1, 1000, 1000) if words == "run" else ()
    read, write = os.pipe()
    os.close(read)
    with open(write, "w") as closed, open("/dev/full", "w") as full:
        for output, cause in [(closed, "Broken pipe"), (full, "No space left on device")]:
            with start(*words.split(), *more, stdout=output) as process:
                assert cause in process.communicate(timeout=60)[1]
            assert process.returncode == (1 if words == "run" else 2)


def succeeds_or_names(result, expected, cause):
    if result.returncode == 0:
        assert result.stdout == expected
    else:
        assert result.returncode in (1, 2) and cause in result.stdout + result.stderr, result.stderr
    return result.returncode == 0


def test_low_limits_on_open_files(program):
    for words in [("run -np 12 --trace trace --json json", program, 1, 1, 5), ("sweep predict barrier --nodes 2:16",)]:
        expected = ranksim(*words).stdout
        results = [
            ranksim(*words, status=None, preexec_fn=limited(resource.RLIMIT_NOFILE, most)) for most in range(4, 48, 2)
        ]
        assert [succeeds_or_names(result, expected, "open files") for result in results][-1]


@unsanitized
def test_low_limits_on_processes(build):
    """Root has no such limit, so it hands a copy to a user who has no other process."""
    if os.getuid() != 0:
        pytest.skip("unavoidable: the limit would count this user's other processes")
    home = Path(execute("mktemp", "-d", "-p", "/tmp").stdout.strip())
    try:
        execute("cmake", "--install", RANKSIM.parents[1], "--prefix", home)
        shutil.copy(build("examples/pi.c"), home)
        home.chmod(0o777)
        for words in ["run -np 12 ./pi", "sweep predict barrier --nodes 2:16", "predict barrier --what-if"]:
            command = (home / "bin/ranksim", *words.split())
            options = {"cwd": home, "env": {**os.environ, "TMPDIR": str(home)}, "user": 61234, "status": None}
            expected = execute(*command, **options).stdout
            results = [execute("prlimit", f"--nproc={most}", *command, **options) for most in range(1, 22)]
            assert [succeeds_or_names(result, expected, "ulimit -u") for result in results][-1]
    finally:
        shutil.rmtree(home)


@unsanitized
def test_too_little_memory_is_named():
    words = "predict allreduce --size 8 --nodes 16384 --ranks-per-node 64 --plain"
    assert "out of memory" in ranksim(words, status=2, preexec_fn=limited(resource.RLIMIT_AS, 200 << 20)).stderr


def test_runs_at_once_do_not_disturb_each_other(program):
    def words(seed):
        return ("run", "-np", 5, "--nodes", 2, "--json", "shared.json", program, seed, 1, 40)

    alone = [(execute(RANKSIM, *words(seed)), Path("shared.json").read_text()) for seed in range(4)]
    processes = [start(*words(seed)) for seed in range(4)]
    assert [each.communicate(timeout=120) for each in processes] == [(each.stdout, each.stderr) for each, _ in alone]
    assert os.listdir() == ["shared.json"] and Path("shared.json").read_text() in [written for _, written in alone]
