"""Input past a limit is refused, and input that would be costly is not, all within a gibibyte."""

import hostile
import pytest


@pytest.mark.parametrize("case", hostile.CASES.values(), ids=hostile.CASES)
def test_hostile_input(mxviz, case, within_one_gibibyte, is_sanitized):
    if case.is_slow and is_sanitized:
        pytest.skip("it is too slow under the sanitizers")
    done = mxviz(*case.write(), status=case.status, **within_one_gibibyte)
    assert case.says in done.stdout + done.stderr
    assert ("error[limit]" in done.stderr) == (case.status == 2)
