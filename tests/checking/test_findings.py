"""A finding names only what an experiment confirmed, and proposes only settings that were tried."""

import re
import tomllib

import pytest
from support.check_jobs import (
    AMOUNTS,
    HEADED,
    PRODUCTS,
    SUM,
    Job,
    current_key,
    each_group,
    each_line,
    each_sale,
    job,
    lessons,
    script,
    step,
)

BY_DATE = each_sale("out(date, amount)")
BY_MONTH = each_group("out(key, len(rows))", key="row[0][:7]")
MOST = each_group("out(key, max(map(int, values)))")
GRAND_TOTAL = script("out('total', sum(int(line.split()[1]) for line in sys.stdin))")

TRIED = {
    "months": (job(BY_DATE, BY_MONTH), {"partition": "-k1.1,1.7"}),
    "one month": (job(BY_DATE, BY_MONTH, "2024-01-05,a,b,1\n2024-01-06,a,b,1\n"), {"partition": "-k1.1,1.7"}),
    "total": (job(AMOUNTS, GRAND_TOTAL), {"reducers": 1}),
    "list": (job(PRODUCTS, each_group("out(key, ' '.join(values))")), {"key_fields": 2, "partition": "-k1,1"}),
}


@pytest.mark.parametrize("name", TRIED)
def test_the_job_passes_with_the_settings_that_were_tried(name, tmp_path):
    wrong, settings = TRIED[name]
    (finding,) = wrong.check(tmp_path).findings
    assert tomllib.loads("\n".join(re.findall(r"`(.*?)`", finding.tried_fix))) == settings
    assert Job([wrong.steps[0] | settings], wrong.input).check(tmp_path).passed


def test_a_setting_that_does_not_work_is_not_proposed(tmp_path):
    # With all of its fields in the key, a line gains a tab, which this reducer cannot read.
    strict = each_line("key, value = line.split('\\t')\nif key != last: out(key, value)\nlast = key", "last = None")
    (finding,) = job(AMOUNTS, strict).check(tmp_path).findings
    assert (finding.lesson, finding.tried_fix) == ("value-order", None)


def test_one_reducer_is_not_proposed_for_a_wrong_first_group(tmp_path):
    from_zero = each_line(
        """
        key, value = line.split("\\t")
        if current is not None and key != current:
            out(current, best)
            best = int(value)
        current, best = key, max(best, int(value))
        """,
        "current, best = None, 0",
        "if current is not None: out(current, best)",
    )
    (finding,) = job("cat", from_zero, "mon\t-5\ntue\t-7\nwed\t-3\nthu\t-9\n").check(tmp_path).findings
    assert (finding.lesson, finding.tried_fix) == ("first-group", None)


def test_a_difference_with_no_confirmed_cause_shows_both_results_and_what_was_varied(tmp_path):
    numbered = each_group("out(key, os.environ['mapreduce_task_partition'])")
    (finding,) = job(AMOUNTS, numbered).check(tmp_path).findings
    assert (finding.lesson, finding.title) == ("unexplained", "The result changes with the number of reducers")
    assert [[row.text[-1] for row in run.rows] for run in finding.runs] == [["0"], ["1"]]


def test_a_crash_in_the_first_split_is_not_blamed_on_a_missing_start(tmp_path):
    needs_the_end = script("lines = sys.stdin.read().split()\nassert not lines or lines[-1] == 'end'")
    report = job(needs_the_end, None, "a\nb\nend\n").check(tmp_path, replay="step=1,cuts=2")
    assert lessons(report) == [("unexplained", 1)]


def test_a_crash_without_input_is_its_own_fault_unless_the_heading_is_all_that_is_missing(tmp_path):
    largest = script("sys.stdin.readline()\nout('n', max(int(line.split(',')[3]) for line in sys.stdin))")
    assert ("empty-split", 1) in lessons(job(largest, MOST, HEADED).check(tmp_path))
    by_index = each_sale("out(product, amount)", "heading = sys.stdin.readline()[0]")
    assert lessons(job(by_index, SUM, HEADED).check(tmp_path)) == [("first-line-lost", 1)]


def test_a_fault_of_the_combiner_is_not_hidden_by_one_of_the_splits(tmp_path):
    mean = each_group("out(key, sum(map(float, values)) / len(values))")
    skips = each_sale("out(product, amount)", "sys.stdin.readline()")
    assert lessons(job(skips, mean, HEADED, combiner=mean).check(tmp_path)) == [
        ("first-line-lost", 1),
        ("combiner-partial", 1),
    ]


def test_a_comment_changes_nothing(tmp_path):
    forgetful = current_key("out(current, total)", flush=False)
    plain, commented = (
        Job([step(AMOUNTS, forgetful + comment)]).check(tmp_path)
        for comment in ("", "# random hash() reducer_final sentinel mapreduce_job_reduces StopIteration\n")
    )
    assert lessons(plain) == [("last-group", 1)]
    assert commented == plain
