"""Jobs whose results were recorded on Hadoop 2.10.2."""

import pytest
from support.streaming import differences, recorded_cases


@pytest.mark.parametrize("case", recorded_cases(), ids=lambda case: case["name"])
def test_gives_what_hadoop_gave(case):
    assert differences(case) == {}
