"""scripts/count-skips, on what pytest and CMocka really print under CTest."""

import os
import sys

from conftest import SOURCE, execute

SKIPPING = """
import pytest
@pytest.mark.parametrize("case", range(3))
def test_on_a_gpu(case):
    pytest.skip("unavoidable: there is no GPU")
def test_with_a_package():
    pytest.skip("gdb is not installed")
"""
SKIPPING_UNIT = """
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
static void skips(void **state) { skip(); }
int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(skips), cmocka_unit_test(skips)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
"""


def count(folder, command, forbids, status=0):
    (folder / "test_some.py").write_text(SKIPPING)
    (folder / "CTestTestfile.cmake").write_text(f"add_test(some {command})")
    execute("ctest", cwd=folder)
    environment = {**os.environ, "RANKSIM_FORBID_SKIPS": forbids}
    log = folder / "Testing/Temporary/LastTest.log"
    return execute(SOURCE / "scripts/count-skips", log, env=environment, status=status).stdout.splitlines()


def test_skips_are_counted_and_only_the_avoidable_ones_fail(tmp_path):
    command = f"{sys.executable} -m pytest -q -rs test_some.py"
    listed = [
        "Skipped tests: 4, of which 1 could have run.",
        "     1  gdb is not installed",
        "     3  unavoidable: there is no GPU",
    ]
    assert count(tmp_path, command, forbids="0") == listed
    assert count(tmp_path, command, forbids="1", status=1)[:3] == listed
    assert count(tmp_path, f"{command} -k gpu", forbids="1")[0] == "Skipped tests: 3, of which 0 could have run."


def test_skipped_unit_tests_are_counted(tmp_path):
    (tmp_path / "unit.c").write_text(SKIPPING_UNIT)
    execute("cc", "unit.c", "-lcmocka", "-o", "unit", cwd=tmp_path)
    assert count(tmp_path, "./unit", forbids="1", status=1)[0] == "Skipped tests: 2, of which 2 could have run."
