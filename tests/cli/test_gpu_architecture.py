"""Device code sees the __CUDA_ARCH__ that the platform's GPU would run, and host code sees none."""

import pytest
from conftest import RANKSIM, execute, needs, ranksim

SOURCE = "tests/programs/gpu_architecture.cu"


def run_on(platform, program, **options):
    return ranksim(f"run -np 1 --quiet --platform {platform}", program, **options)


def seen_as(number):
    return f"host 0, device {number} {number} {number}, guarded {number if number >= 800 else 0}\n"


@pytest.mark.parametrize(
    ("platform", "number"), [("dgx-1", 700), ("dgx-a100", 800), ("dgx-h100", 900), ("dgx-b200", 1000)]
)
def test_one_binary_follows_the_platform(build, platform, number):
    result = run_on(platform, build(SOURCE))
    assert (result.stdout, result.stderr) == (seen_as(number), "")


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs("clang++"))])
def test_the_flags_of_nvcc_choose_as_the_driver_does(build, compiler):
    program = build(SOURCE, (RANKSIM, "cc", "-ccbin", compiler, "-arch=sm_80"))
    from_ptx, too_old = run_on("dgx-h100", program), run_on("dgx-1", program)
    assert (from_ptx.stdout, from_ptx.stderr) == (seen_as(800), "")
    assert too_old.stdout == seen_as(700)
    assert "a real run would fail with cudaErrorNoKernelImageForDevice" in too_old.stderr


def test_a_function_in_another_file_has_a_side_for_each_caller(tmp_path):
    (tmp_path / "side.cu").write_text("""__device__ int calls;
        __host__ __device__ int side() {
        #ifdef __CUDA_ARCH__
            return calls++, 1;
        #else
            return 2;
        #endif
        }""")
    (tmp_path / "main.cu").write_text("""extern __device__ int calls;
        __host__ __device__ int side();
        __global__ void say() { int seen = side(); printf("%d %d ", seen, calls); }
        int main() { say<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d", side()); }""")
    execute(RANKSIM, "cc", "-dc", "side.cu", "main.cu", cwd=tmp_path)
    execute(RANKSIM, "c++", "side.o", "main.o", cwd=tmp_path)
    assert run_on("dgx-h100", tmp_path / "a.out").stdout.split() == ["1", "1", "2"]


def test_a_branch_that_ranksim_cannot_compile_stops_only_its_own_gpus(tmp_path):
    (tmp_path / "new.cu").write_text("""__global__ void say() {
        #if __CUDA_ARCH__ >= 900
            no_such_intrinsic();
        #endif
            printf("ran");
        }
        int main() { say<<<1, 1>>>(); return cudaDeviceSynchronize(); }""")
    assert "its kernels will not run on sm_90" in execute(RANKSIM, "cc", "new.cu", cwd=tmp_path).stderr
    assert run_on("dgx-a100", tmp_path / "a.out").stdout.strip() == "ran"
    assert "no_such_intrinsic" in run_on("dgx-h100", tmp_path / "a.out", status=1).stderr


@pytest.mark.parametrize(
    ("flag", "status", "message"),
    [
        ("-arch=hopper", 2, '"hopper" is not a GPU architecture'),
        ("--use_fast_math", 0, "--use_fast_math is not followed"),
        ("-Xptxas=-v,-dlcm=cg", 0, "-Xptxas is not followed"),
        ("-maxrregcount=32", 0, "-maxrregcount is not followed"),
    ],
)
def test_a_flag_that_is_not_followed_is_named(tmp_path, flag, status, message):
    (tmp_path / "empty.cu").write_text("")
    assert message in execute(RANKSIM, "cc", flag, "-E", "empty.cu", cwd=tmp_path, status=status).stderr


def test_flags_with_their_usual_values_are_taken_in_silence(tmp_path):
    (tmp_path / "empty.cu").write_text("")
    assert execute(RANKSIM, "cc", "-Xptxas", "-v,-O3", "--fmad=true", "-E", "empty.cu", cwd=tmp_path).stderr == ""
