"""Jobs in students' styles get exactly the findings of their labels."""

import pytest
from support.platforms import job_case
from support.student_jobs import FOLDER, read_jobs

import mrlab

JOBS = read_jobs(*sorted(path.stem for path in FOLDER.glob("*_*.toml")))


def case(name, job):
    if name == "a carriage return from JSON":
        return pytest.param(name, marks=pytest.mark.unix("Python on Windows ends a line at a CR in a pipe too"))
    return job_case(name, job)


@pytest.mark.parametrize("name", [case(*entry) for entry in JOBS.items()])
def test_the_findings_are_those_of_the_label(name, tmp_path, monkeypatch):
    job = JOBS[name]
    job.write(tmp_path)
    monkeypatch.chdir(tmp_path)
    report = mrlab.check(".", job.input, timeout=60)
    assert sorted(finding.lesson for finding in report.findings if finding.severity == "error") == sorted(job.faults)
