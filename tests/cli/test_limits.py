"""Input past a limit is refused, and input that would be costly is not, all within a gibibyte."""

import resource

import hostile
import pytest


def within_one_gibibyte():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))


@pytest.mark.parametrize("case", hostile.CASES.values(), ids=hostile.CASES)
def test_hostile_input(mxviz, case):
    done = mxviz(*case.write(), status=case.status, preexec_fn=within_one_gibibyte)
    assert case.says in done.stdout + done.stderr
    assert ("error[limit]" in done.stderr) == (case.status == 2)
