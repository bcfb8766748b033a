"""Each failing Java job of the corpus gets its true cause, line and record, and runs once the advice is followed."""

import re

import pytest
from support.cluster import HADOOP
from support.failing_java import FailingJavaJob, failing_java_jobs

import mrlab
from mrlab.diagnosis import FailureContext, describe_stall, diagnose
from mrlab.model.failure import Ending, Incident
from mrlab.model.job import JavaStep
from mrlab.watcher import Watcher

JOBS = failing_java_jobs()
# Between them, these use each part of the hook and each way in which a run ends early.
IN_EVERY_TEST_RUN = ("heading", "old-api-combiner", "quiet-driver-that-goes-on", "exit-in-a-mapper", "several-errors")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch, shared_cache):
    monkeypatch.chdir(tmp_path)


def assert_as_labelled(job, failure):
    print(mrlab.JobFailed(failure))
    assert (failure.record and failure.record.text) == job.record
    if job.record_place:
        assert failure.record.place == job.record_place
    assert failure.location == job.where
    assert job.labels["cause"] in failure.cause
    assert job.labels.get("advice", "") in failure.advice
    assert all(text in failure.error_output for text in job.labels.get("listing", []))
    assert "mrlab-hook" not in failure.error_output
    assert "YarnChild" not in failure.error_output


@pytest.mark.parametrize("name", JOBS)
def test_what_hadoop_once_reported(name, tmp_path):
    JOBS[name].write(tmp_path)
    assert_as_labelled(JOBS[name], JOBS[name].diagnose_recording())


def test_a_jar_for_a_newer_java(tmp_path):
    printed = (
        'Exception in thread "main" java.lang.UnsupportedClassVersionError: Main has been compiled by a more recent '
        "version of the Java Runtime (class file version 65.0), this version of the Java Runtime only recognizes class "
        "file versions up to 61.0\n\tat java.base/java.lang.ClassLoader.defineClass1(Native Method)"
    )
    context = FailureContext(step=JavaStep(program=tmp_path / "new.jar", main="Main"), originals={})
    failure = diagnose(Incident(ending=Ending.OTHER, detail=printed, exit_code=1), context)
    assert failure.cause == "The jar was compiled for Java 21, and the cluster runs Java 17."
    assert "`javac --release 17`" in failure.advice


class Notes(Watcher):
    def __init__(self):
        self.notes = []

    def note(self, text):
        self.notes.append(text)


@pytest.mark.cluster
@pytest.mark.parametrize(
    "name",
    [
        name if name in IN_EVERY_TEST_RUN else pytest.param(name, marks=pytest.mark.slow)
        for name, job in JOBS.items()
        if name != "no-jar"  # mrlab names the jar itself, unless the driver unsets it.
        and str(job.labels.get("only_on_hadoop", HADOOP.major)) == HADOOP.major
    ],
)
def test_on_the_lab(name, tmp_path, lab):
    job, watcher = JOBS[name], Notes()
    job.write(tmp_path)
    with pytest.raises(mrlab.JobFailed) as failed:
        job.run(lab, watcher=watcher)
    assert_as_labelled(job, failed.value.failure)
    assert not [note for note in watcher.notes if note.startswith("YARN starts")]


@pytest.mark.cluster
@pytest.mark.parametrize(
    "name",
    [
        name if name == "heading" else pytest.param(name, marks=pytest.mark.slow)
        for name, job in JOBS.items()
        if {"fix", "fixed_with", "adds"} & job.labels.keys() or name in ("key-type", "fields-disagree")
    ],
)
def test_following_the_advice(name, tmp_path, lab):
    """The advice for any other slip is to undo it, which gives one of the same sound programs."""
    job = JOBS[name]
    job.write(tmp_path)
    job.follow_advice(tmp_path)
    job.run(lab, **job.labels.get("fixed_with", {}))


@pytest.mark.cluster
def test_a_stuck_task_is_shown_with_its_line_and_record_while_it_runs(tmp_path, lab):
    class Seen(Exception):
        pass

    class StopsAtTheReport(Watcher):
        def step_started(self, job, step):
            self.context = FailureContext.of(job, step)

        def task_stuck(self, incident):
            # A busy machine may hold the task up at an earlier record too.
            if "line 44" in (text := describe_stall(incident, self.context)):
                raise Seen(text)

    job = JOBS["hang"]
    job.write(tmp_path)
    with pytest.raises(Seen) as seen:
        job.run(lab, watcher=StopsAtTheReport(), properties={"mapreduce.task.timeout": "300000"})
    assert str(seen.value) == (
        f"The mapper of map task 0 stands still at {job.where}, on 'pears,-4,1' (in.txt, line 44)."
    )


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.parametrize("program", ["Sorted", "OldApi"])
def test_the_hook_changes_nothing_in_a_healthy_job(program, tmp_path, lab):
    """The hook starts at a message of the level INFO, so a job with a higher level runs without it."""
    job = FailingJavaJob(program, {"program": program, "input": "sales"})
    job.write(tmp_path)
    unhooked = job.run(lab, properties={f"mapreduce.{phase}.log.level": "WARN" for phase in ("map", "reduce")})
    hooked = job.run(lab)

    def amounts(outcome):
        counters = {name: value for group in outcome.counters.values() for name, value in group.items()}
        return {name: value for name, value in counters.items() if re.search("records|groups|HDFS.*operations", name)}

    assert hooked.text == unhooked.text != ""
    assert amounts(hooked) == amounts(unhooked) != {}


@pytest.mark.cluster
def test_a_typed_job_gets_its_line_and_record(lab_user):
    JOBS["short-line"].write(lab_user.folder)
    typed = (
        'cd $(mktemp -d); javac -cp "$(hadoop classpath)" -d . "$OLDPWD"/job/*.java; jar cf job.jar *.class;'
        'hadoop fs -put -f "$OLDPWD/in.txt" /tmp/typed.txt; hadoop jar job.jar Totals /tmp/typed.txt /tmp/typed-$$'
    )
    source = lab_user.folder / "job/Totals.java"
    source.write_text(source.read_text().replace("// main", "job.setMaxMapAttempts(1);"))
    printed = lab_user.mrlab("shell", "bash", "-ec", typed, status=1).stderr
    assert re.search(r'at Totals\$Split.map\(Totals.java:24\). It had last read record 44 of \S+: "pears"', printed)
    assert "mrlab-hook" not in printed
