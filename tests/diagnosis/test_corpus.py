"""Each job of the corpus gets its true cause, line and record, and runs once the advice has been followed."""

import pytest
from support.failing_jobs import failing_jobs

import mrlab


@pytest.mark.parametrize("job", failing_jobs(), ids=lambda job: job.name)
def test_a_failing_job(job, tmp_path, monkeypatch, shared_cache):
    monkeypatch.chdir(tmp_path)
    job.write(tmp_path)
    options = {"on": "local", **job.labels.get("options", {})}
    with pytest.raises(mrlab.JobFailed) as failed:
        mrlab.run("./job", "in.txt", **options)

    failure = failed.value.failure
    print(failed.value)
    assert (failure.record and failure.record.text) == job.record
    if job.record_place:
        assert failure.record.place == job.record_place
    assert failure.location == job.where
    assert job.labels["cause"] in failure.cause
    assert job.labels.get("advice", "") in failure.advice
    assert "mrlab-hook" not in str(failed.value)

    if "fix" in job.labels or "fixed_with" in job.labels:
        job.follow_advice(tmp_path, failure)
        mrlab.run("./job", "in.txt", **options, **job.labels.get("fixed_with", {}))
