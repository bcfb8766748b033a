"""A difference in the last digit is forgiven only when an experiment shows that it is floating-point noise."""

import pytest
from support.check_jobs import Job, each_group, each_line, job, lessons, step

PAIRS = each_line("out(*line.split(','))")


def adding(term, result):
    return each_group(f"total = 0\nfor value in values: total += {term}\nout(key, {result})")


def values(*numbers):
    return "".join(f"k,{number}\n" for number in numbers)


MEAN = adding("float(value)", "'%.1f' % (total / len(values))")
NOISE = {
    "a mean on the border": job(PAIRS, MEAN, values(0.1, 0.2, 0.4, 0.7)),
    "whole numbers divided first": job(
        PAIRS, adding("int(value) / 10", "'%.1f' % (total / len(values))"), values(1, 2, 4, 7)
    ),
    "rounded by a later mapper": Job(
        [
            step(PAIRS, adding("float(value)", "total / len(values)")),
            step(each_line("key, mean = line.split(); out(key, '%.1f' % float(mean))"), reducers=0),
        ],
        values(0.1, 0.2, 0.4, 0.7),
    ),
    "what is left of large numbers": job(PAIRS, adding("float(value)", "total"), values("1e6", -1e6, 1e-10, 3e-10)),
}
SMALL_FAULTS = {
    "1.2 against 1.3": (job(PAIRS, MEAN, values(1, 1, 1, 2), combiner=MEAN), "combiner-partial"),
    "whole numbers, last digit": (
        job(PAIRS, each_group("out(key, '%.1f' % (int(values[0]) / 10))"), values(12, 13)),
        "value-order",
    ),
    "tiny numbers": (
        job(PAIRS, (mean := adding("float(value)", "total / len(values)")), values(1e-11, 2e-11, 8e-11), combiner=mean),
        "combiner-partial",
    ),
}


@pytest.mark.parametrize("name", NOISE)
def test_noise_is_forgiven_and_noted(name, tmp_path):
    report = NOISE[name].check(tmp_path, replay="step=1,order=descending")
    assert report.findings == []
    assert "floating-point noise" in report.notes[0]


@pytest.mark.parametrize("name", SMALL_FAULTS)
def test_a_small_real_difference_is_a_finding(name, tmp_path):
    wrong, lesson = SMALL_FAULTS[name]
    assert lessons(wrong.check(tmp_path)) == [(lesson, 1)]
