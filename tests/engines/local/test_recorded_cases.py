"""Jobs whose results were recorded on Hadoop 2.10.2."""

import pytest
from support.platforms import job_case
from support.streaming import differences, recorded_cases

CASES = {case["name"]: case for case in recorded_cases()}


@pytest.mark.parametrize("name", [job_case(name, case["args"]) for name, case in CASES.items()])
def test_gives_what_hadoop_gave(name):
    assert differences(CASES[name]) == {}
