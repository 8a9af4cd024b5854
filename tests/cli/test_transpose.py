"""The data of a long all-to-all, which the host moves in tiles of 4 MiB and at most 64 outputs."""

import pytest
from conftest import ranksim


@pytest.mark.parametrize(
    ("ranks", "ints"),
    [
        pytest.param(3, 5000, id="one tile"),
        pytest.param(5, 100000, id="two outputs in a tile"),
        pytest.param(2, 600000, id="an output is longer than a tile"),
        pytest.param(70, 101, id="more outputs than a tile takes"),
    ],
)
def test_every_block_arrives(build, ranks, ints):
    ranksim("run -np", ranks, build("tests/programs/transpose.c"), ints)


def test_a_bad_output_is_blamed_on_its_rank(build):
    complaint = ranksim("run -np 5", build("tests/programs/transpose.c"), 1 << 16, 3, status=1).stderr
    assert "rank 3 at" in complaint and "MPI_Alltoall: the receive buffer is not all valid memory" in complaint
