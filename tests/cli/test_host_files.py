"""Host files, in the forms of the real launchers and batch systems."""

import pytest
from conftest import ranksim, refusal

FORMS = {
    "Open MPI": "a slots=2 max-slots=8\nb max_slots=1\n",
    "Open MPI, rarer keys": "a cpu=2 count-max=4 username=me port=22\nb slots_max=1 sockets=2 cores=4\n",
    "Open MPI, comments": "// ours\na slots=2 /* two\nof them */\nb # one\n",
    "Open MPI, users": "me@a\nyou@a\nme@b\n",
    "Open MPI, left out": "login slots=0\na slots=2\nc\nb\n^c\n",
    "Open MPI, ranks": "rank 0=a slot=0\nrank 1=a slot=1:0-2\nrank 2 = b slot=0\n",
    "Hydra": "a:2 binding=user:0,1 user=me\nb\n",
    "MVAPICH": "a:2:mlx5_0:1\nb:1:mlx5_0\n",
    "Slurm": "a*2,b\n",
    "Torque": "a np=2 gpus=4\nb np=1\n",
    "LSF": "a 2\nb\n",
    "LSB_MCPU_HOSTS": "a 2 b 1 \n",
    "LSB_HOSTS": "a a b\n",
    "Grid Engine": "a 2 all.q@a UNDEFINED\nb 1 all.q@b 0,0:0,1\n",
}


@pytest.fixture(name="hosts_of")
def hosts_of_the_ranks(build, tmp_path):
    def hosts_of(text):
        (tmp_path / "hosts").write_text(text)
        return ranksim("run --hostfile", tmp_path / "hosts", build("tests/programs/behave.c"), "where").stdout.split()

    return hosts_of


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_slots(hosts_of, form):
    assert hosts_of(FORMS[form]) == ["a", "a", "b"]


def test_addresses_and_relative_names(hosts_of):
    assert hosts_of("10.0.0.1:2\nfe80::1 slots=1\n") == ["10.0.0.1", "10.0.0.1", "fe80::1"]
    assert hosts_of("+n3\n+n0\n") == ["node3", "node0"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("a,2", 'would make a host named 2; for a number of slots, write "a:2"'),
        ("a, 2", "would make a host named 2"),
        ("a;2", "is not a host name"),
        ('"a"', "is not a host name"),
        ("a slots 2", '"slots" follows'),
        ("a 2 4", '"4" follows'),
        ("Host Rack", '"Rack" follows'),
        ("+e:2", "needs a real allocation"),
        ("a:two", "slots: "),
    ],
)
def test_a_doubtful_line_is_named(tmp_path, line, complaint):
    (tmp_path / "hosts").write_text(f"b /* one\nhost */\n{line}\n")
    said = refusal("run --hostfile", tmp_path / "hosts", "true")
    assert "hosts:3: " in said
    assert complaint in said
