"""Values as people write them, slips, and input that is past the limits."""

import os
import resource

import pytest
from conftest import SOURCE, as_json, execute, limited, needs, ranksim, refusal, unsanitized

HALO = SOURCE / "examples/halo.trace.txt"


def time_with(setting):
    return as_json("predict sendrecv --nodes 2 --size 1MB --set", setting)["results"][0]["time_us"]


def test_spellings_of_one_value_give_one_time():
    rates = {time_with(f"network.bandwidth={rate}") for rate in ["40Gbps", "40 Gb/s", "5GB/s", " 5 GBps ", "4e4Mbit/s"]}
    delays = {time_with(f"network.latency={delay}") for delay in ["1.5us", "1.5 µs", "1.5 μs", "1500ns"]}
    assert len(rates) == len(delays) == 1 and len(rates | delays | {time_with("nodes=2")}) == 3
    sizes = as_json("predict bcast --sizes", "1G,1GiB,1 GiB,1e6,1MB")["results"]
    assert [row["bytes"] for row in sizes] == [2**30] * 3 + [10**6] * 2


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("predcit", '"predict"'),
        ("predict allredcue --size 8", '"allreduce"'),
        ("predict allreduce --size 8 --platfrom dgx-h100", '"--platform"'),
        ("predict allreduce --size 8 --platform dgx-h10", '"dgx-h100"'),
        ("predict allreduce --size 8 --algorithm rabenseifer", '"rabenseifner"'),
        ("predict allreduce --size 8 --library opnmpi", '"openmpi"'),
        ("predict allreduce --size 8 --set network.bandwith=1Gb/s", '"bandwidth"'),
        ("predict allreduce --size 8 --set network.topology=dragonfy", '"dragonfly"'),
        ("sweep predict allreduce --size 8 --nodse 2,4", '"--nodes"'),
        ("lab latnecy", '"latency"'),
    ],
)
def test_a_slip_gets_the_nearest_right_word(words, advice):
    assert f"did you mean {advice}?" in refusal(words)


@pytest.mark.parametrize(
    "content",
    [
        "a slots=2 max_slots=8\nb slots=2\n",
        "a:2 ifhn=a-ib\nb:2\n",
        "a\na\nb\nb\n",
        "n[01-02]:2\n",
        "n[1,3] slots=2\n",
    ],
    ids=["Open MPI", "MPICH", "Slurm", "a range", "a list"],
)
def test_host_files(tmp_path, content):
    (tmp_path / "hosts").write_text(content)
    assert (
        ranksim("replay", HALO, "--hostfile", tmp_path / "hosts").stdout
        == ranksim("replay --ranks-per-node 2", HALO).stdout
    )


@needs("localedef")
def test_a_decimal_comma_locale_changes_no_byte(build, tmp_path):
    if execute("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8", status=None).returncode != 0:
        pytest.skip("the package locales is not installed")
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert execute("/usr/bin/printf", "%.1f", "2", env=german).stdout == "2,0"
    (tmp_path / "local.c").write_text("""#include <locale.h>
        #include <mpi.h>
        #include <ranksim.h>
        int main(void) { setlocale(LC_ALL, ""); MPI_Init(0, 0); ranksim_work(1.5e-6); return MPI_Finalize(); }""")
    for words in [
        ("predict allreduce --size 1.5MB --set network.latency=0.25us --set network.efficiency=0.5 --json -",),
        ("sweep predict allreduce --sizes 8,1.5MB --csv -",),
        ("platform dump dgx-h100",),
        ("replay --compute-scale 0.5 --report -", HALO),
        ("run -np 2 --compute-scale 0.5", build(tmp_path / "local.c")),
    ]:
        usual, local = ranksim(*words), ranksim(*words, env=german)
        assert (local.stdout, local.stderr) == (usual.stdout, usual.stderr)
    assert "write decimals with a point" in refusal("predict allreduce --size 8 --set network.latency=1,5us")


PAST_THE_LIMITS = [
    ("platform check /dev/zero", "", "limit of 16 MiB"),
    ("platform check input", " " * (17 << 20), "limit of 16 MiB"),
    ("platform check input", '{"a":' * 10**6, "nests deeper than the limit of 1000"),
    ("platform import input", "<system>" + "<pci>" * 10**6, "nest deeper than the limit of 256"),
    ("platform check input", '{"format": 1, "nodes": 2097153}', "from 1 to 2097152"),
    ("platform import input", "SwitchName=s Nodes=n[0-2000000000]", "2097152 hosts"),
    ("predict barrier --nodes 2097153", "", "from 1 to 2097152"),
    ("predict barrier --nodes 2097152 --ranks-per-node 64", "", "4194304"),
    ("predict bcast --size 2PiB", "", "the limit is 1PiB"),
    ("predict alltoall --size 8KiB --nodes 65536 --ranks-per-node 1", "", "over the limit of 1e+09"),
    ("run -np 65537 true", "", "from 1 to 65536"),
    ("run --nodes 2000 true", "", "65536"),
    ("run -f input true", "n[0-99999][0-99999]", "2097152 hosts"),
    ("run -f input true", "n" + "[1]" * 10**6, "over 8 ranges"),
    ("replay input", "ranksim-trace 1\nranks 4194305\n", "to 4194304"),
    ("replay input", "ranksim-trace 1\nranks 1000\nrank 0-999 lane 1000000\n", "over 16777216 lanes"),
    ("replay input", "num_ranks 2000000000\n", "to 4194304"),
    ("sweep predict barrier --nodes 1:2097152 -ppn 1:64 --seeds 10000", "", "the limit is 1000000"),
]


@unsanitized
@pytest.mark.parametrize(("words", "content", "limit"), PAST_THE_LIMITS, ids=[case[0] for case in PAST_THE_LIMITS])
def test_a_limit_is_named_within_caps_on_memory_and_time(tmp_path, words, content, limit):
    def cap():
        limited(resource.RLIMIT_AS, 400 << 20)()
        limited(resource.RLIMIT_CPU, 10)()

    (tmp_path / "input").write_text(content)
    assert limit in ranksim(words, status=2, cwd=tmp_path, preexec_fn=cap).stderr


@unsanitized
def test_groups_cannot_take_all_memory(tmp_path):
    groups = "".join(f"group g{number} 0-65535\n" for number in range(10**5))
    (tmp_path / "input").write_text(f"ranksim-trace 1\nranks 65536\n{groups}")
    result = ranksim("replay input", status=2, cwd=tmp_path, preexec_fn=limited(resource.RLIMIT_AS, 2 << 30))
    assert "over 134217728 members" in result.stderr
