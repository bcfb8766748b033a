"""What each lesson's README says can be typed as it stands."""

import os
import re
import shutil
import subprocess
import sys
from decimal import Decimal
from functools import cache

import pytest
from support.lesson_cases import CASES, LOCAL_JOBS, daily_balances
from support.lesson_runs import DATA, JOBS, ROOT, code_blocks, shell_environment

import mrlab


def pipe_tests(job, language):
    return code_blocks(JOBS / job / "README.md", language, "The pipe test")


@cache
def result(job):
    """For a Java lesson, this is the oracle's result. test_answers.py holds the job to that oracle on the cluster."""
    if job == "balances-java":
        rows = [line.split(",") for line in (DATA / "payments.csv").read_text(encoding="utf-8").splitlines()[1:]]
        return "".join(f"{line}\n" for line in daily_balances([(who, day, Decimal(paid)) for who, day, paid in rows]))
    return mrlab.run(job.removesuffix("-java"), on="local").text


def typed(script, job, folder):
    for source in (JOBS, DATA):
        shutil.copytree(source, folder / source.name)
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    if os.name == "nt":
        (folder / "typed.cmd").write_text(f"@echo off\n{script}")
        command = [folder / "typed.cmd"]
    return subprocess.check_output(command, cwd=folder / "jobs" / job, env=shell_environment(), encoding="utf-8")


@pytest.mark.parametrize("job", CASES)
def test_the_output_shown_is_the_real_one(job):
    shown = code_blocks(JOBS / job / "README.md", "text")[0].replace("^A", "\x01")
    pattern = "(?:.*\n)+".join(map(re.escape, shown.split("…\n")))
    assert re.fullmatch(pattern, result(job))


@pytest.mark.unix("the commands are for sh")
@pytest.mark.parametrize("job", LOCAL_JOBS)
def test_the_pipe_test_gives_the_jobs_result(job, tmp_path):
    (script,) = pipe_tests(job, "sh")
    piped = typed(script, job, tmp_path)
    if job == "join":  # A customer's orders are values, which `sort` puts in order and Hadoop does not.
        assert sorted(piped.splitlines()) == sorted(result(job).splitlines())
    else:
        assert piped == result(job)


@pytest.mark.parametrize("job", [job for job in LOCAL_JOBS if pipe_tests(job, "bat")])
def test_the_windows_pipe_test(job, tmp_path):
    (script,) = pipe_tests(job, "bat")
    if os.name != "nt":
        for windows, unix in {"\\": "/", "type ": "cat ", "set ": "export ", "python ": "python3 "}.items():
            script = script.replace(windows, unix)
    assert sorted(typed(script, job, tmp_path).splitlines()) == sorted(result(job).splitlines())


@pytest.mark.parametrize("job", ["mrjob-wordcount", "mrjob-topn"])
@pytest.mark.parametrize("runner", ["inline", pytest.param("local", marks=pytest.mark.unix("mrjob starts /bin/sh"))])
def test_mrjobs_own_runners(job, runner):
    (script,) = (JOBS / job).glob("*.py")
    command = [sys.executable, script, "--no-conf", "-q", "-r", runner, "--num-cores", "2", DATA / "prose.txt"]
    assert sorted(subprocess.check_output(command, encoding="utf-8").splitlines()) == sorted(result(job).splitlines())


@pytest.mark.unix("the scripts are for bash")
@pytest.mark.parametrize("job", CASES)
def test_the_run_script_starts_its_job(job, tmp_path):
    """With a launcher that only echoes, since the real one would first install mrlab."""
    script = shutil.copy(ROOT / "run" / f"{job}.sh", tmp_path)
    (tmp_path / "mrlab").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    os.chmod(tmp_path / "mrlab", 0o755)
    words = subprocess.check_output([script, "my input.txt", "--", "--top"], text=True).splitlines()
    assert words[:2] + words[-3:] == ["run", job, "my input.txt", "--", "--top"]
