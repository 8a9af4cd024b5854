"""What the command-line tests share. They use the build named by RANKSIM_BUILD."""

import json
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RANKSIM_BUILD", SOURCE / "build"))
RANKSIM = BUILD / "bin/ranksim"
SIMPLE = SOURCE / "examples/simple.json"
SIMPLE_GPU = SOURCE / "examples/simple-gpu.json"
SAMPLES = SOURCE.parent / "shared/samples"
COLLECTIVES = [
    "sendrecv",
    "barrier",
    "bcast",
    "scatter",
    "gather",
    "allgather",
    "alltoall",
    "reduce",
    "allreduce",
    "reduce-scatter",
    "scan",
    "exscan",
]

os.environ["XDG_CACHE_HOME"] = str(BUILD / "cache")
# A run that fails leaves its operations to the system, and the tests' programs leak and crash as they please.
os.environ["ASAN_OPTIONS"] = "detect_leaks=0:verify_asan_link_order=0:handle_segv=0"

IS_SANITIZED = b"__asan_init" in RANKSIM.read_bytes()
unsanitized = pytest.mark.skipif(IS_SANITIZED, reason="unavoidable: the sanitizers would be in the way")
PATIENCE = 900 if IS_SANITIZED else 180  # seconds


def execute(*command, status=0, **options):
    options.setdefault("input", "")
    result = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, timeout=PATIENCE, check=False, **options
    )
    assert status is None or result.returncode == status, result.stdout + result.stderr
    return result


def limited(which, most):
    """For `preexec_fn`."""
    return lambda: resource.setrlimit(which, (most, most))


def needs(program):
    """scripts/test installs every such program but nvcc. See scripts/count-skips for the reasons' first word."""
    excuse = "unavoidable: " if program == "nvcc" else ""
    return pytest.mark.skipif(not shutil.which(program), reason=f"{excuse}{program} is not installed")


def ranksim(words, *more, **options):
    """`words` is split at spaces; `more` is not."""
    return execute(RANKSIM, *words.split(), *more, **options)


def as_json(words, *more):
    return json.loads(ranksim(words, *more, "--json", "-").stdout)


def replayed(trace, *more):
    return as_json("replay --platform", SIMPLE, trace, *more)


def refusal(words, *more):
    result = ranksim(words, *more, status=2)
    assert result.stdout == ""
    return result.stderr


def replay_transcripts(markdown, folder):
    """Run each command of its console blocks. A line of `...` stands for any lines."""
    environment = {**os.environ, "PATH": f"{RANKSIM.parent}:{os.environ['PATH']}"}
    for block in re.findall(r"```console\n(.*?)```", markdown, re.DOTALL):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            result = subprocess.run(
                ["sh", "-c", f"{command} 2>&1"],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
                check=False,
            )
            pattern = r"(.*\n)*".join(map(re.escape, shown.split("...\n")))
            assert result.returncode == 0 or shown not in ("", "...\n"), f"$ {command}\n{result.stdout}"
            printed = re.sub(r".*/libasan\.so.*: warning: .*\n", "", result.stdout)  # from the linker
            assert re.fullmatch(pattern, printed), f"$ {command}\n{result.stdout}"


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Compile a source file once, with `ranksim cc` or another compiler."""
    built = {}

    def compile_once(source, compiler=(RANKSIM, "cc")):
        if (source, compiler) not in built:
            built[source, compiler] = tmp_path_factory.mktemp("program") / Path(source).stem
            execute(
                *compiler, "-O1", SOURCE / source, "-o", built[source, compiler], cwd=built[source, compiler].parent
            )
        return built[source, compiler]

    return compile_once
