"""Generated jobs run on the local engine and on real Hadoop, and must give the same bytes and counters."""

import json
from pathlib import Path

import pytest
from support.cluster import HADOOP
from support.streaming import differences, on_plain_hadoop, recorded_cases
from support.streaming_jobs import generate

pytestmark = pytest.mark.cluster

IN_CI = 8
BATCH = 20


@pytest.mark.parametrize(
    "seeds",
    [range(IN_CI)]
    + [pytest.param(range(start, start + BATCH), marks=pytest.mark.slow) for start in range(IN_CI, 300, BATCH)],
    ids=lambda seeds: f"seeds {seeds[0]} to {seeds[-1]}",
)
def test_generated_jobs_match_hadoop(seeds, lab):
    results = [case for case, _ in on_plain_hadoop(lab.cluster, list(map(generate, seeds)))]
    assert any(case["parts"] for case in results)
    assert {case["name"]: found for case in results if (found := differences(case))} == {}


@pytest.mark.slow
def test_hadoop_still_gives_the_recorded_results(lab):
    cases = recorded_cases()
    again = {case["name"]: case["parts"] for case, _ in on_plain_hadoop(lab.cluster, cases)}
    expected = {case["name"]: case["parts"] for case in cases}
    if HADOOP.major == "3":  # docs/hadoop-3.md describes these.
        expected |= json.loads(Path(__file__).with_name("hadoop-3-differences.json").read_bytes())
    assert again == expected
