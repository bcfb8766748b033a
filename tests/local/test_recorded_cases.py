"""Jobs whose results were recorded on Hadoop 2.10.2."""

from pathlib import Path

import pytest
from support.streaming import outcome, read_cases

CASES = [case for path in sorted(Path(__file__).parent.glob("*.jsonl")) for case in read_cases(path)]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_gives_what_hadoop_gave(case, tmp_path):
    parts, counters = outcome(tmp_path, case)
    assert parts == case["parts"]
    for group, expected in case.get("counters", {}).items():
        assert counters[group] == expected
