"""The failing Java jobs in tests/diagnosis/java_corpus. They are model-labelled, each before its first run.

A job is a TOML table, with the keys that failing_jobs.py lists and these:

    program     the name of a sound program in that folder, for a job with no files of its own
    slip        the replacements that put the fault into it. Without `fix` or `fixed_with`, the advice undoes them
    where       a text that first occurs on the line at fault, or false for none
    record_at   the line number of a `record` that is not `odd`
    jar         true to run the job as a jar with no sources. Its classes in org/ are left out of the jar
    adds        a file that the advice says to put in the job's folder
    only_on_hadoop  the one version of Hadoop on which the job fails
    listing     texts that must be printed above the cause

What Hadoop reported for each job is kept in recorded/, some of it from the lab and some from the engine that `check`
uses. To record a job on the lab, run `python -m support.failing_java NAME` in tests/.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

import msgspec
from support.failing_jobs import FailingJob

import mrlab
from mrlab.diagnosis import FailureContext, diagnose
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request
from mrlab.model.failure import Ending, Incident
from mrlab.watcher import Watcher

CORPUS = Path(__file__).parents[1] / "diagnosis" / "java_corpus"
_PACKAGES = "conf fs io mapreduce mapreduce.lib.input mapreduce.lib.output util"
_IMPORTS = "import java.io.*; import java.util.*; import org.apache.hadoop.fs.FileSystem; " + " ".join(
    f"import org.apache.hadoop.{package}.*;" for package in _PACKAGES.split()
)

_JOB = (
    r"Job job = Job.getInstance(); job.setJarByClass(\1.class); job.setMapperClass(M.class); "
    r"job.setReducerClass(R.class); job.setMapOutputKeyClass(\2.class); job.setMapOutputValueClass(\3.class); "
    r"FileInputFormat.addInputPath(job, new Path(args[0])); FileOutputFormat.setOutputPath(job, new Path(args[1]));"
)
_MAIN = f"public static void main(String[] args) throws Exception {{ {_JOB} job.waitForCompletion(true); }}"
_MAKE_JAR = """
javac -cp "$(hadoop classpath)" -d /tmp/classes $(find job -name '*.java')
rm -rf /tmp/classes/org && jar cf job.jar -C /tmp/classes . && rm -r /tmp/classes
"""


class FailingJavaJob(FailingJob):
    @property
    def files(self):
        if name := self.labels.get("program"):
            source = replaced((CORPUS / f"{name}.java").read_text(encoding="utf-8"), self.labels.get("slip", []))
            return {f"{name}.java": source, "job.toml": f"[[step]]\njava = '{name}.java'\nmain = '{name}'"}
        return {name: _expanded(text) for name, text in super().files.items()}

    @property
    def where(self):
        for name, source in self.files.items() if self.labels["where"] else ():
            before, found, _ = source.partition(self.labels["where"])
            if found and name.endswith(".java"):
                return f"job/{name}, line {before.count(chr(10)) + 1}"
        return self.labels["where"] or ""

    @property
    def record_place(self):
        return f"in.txt, line {self.labels['record_at']}" if "record_at" in self.labels else super().record_place

    @property
    def recording(self):
        return CORPUS / "recorded" / f"{self.name}.json"

    def save_recording(self, incident):
        fields = {**msgspec.to_builtins(incident), "ending": incident.ending.name, "logs": None, "yarn_url": None}
        kept = {name: value for name, value in fields.items() if value not in (None, "") and value is not False}
        self.recording.write_text(json.dumps(kept, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

    def diagnose_recording(self):
        """Explains what Hadoop reported, for the job that has been written to the current folder."""
        fields = json.loads(self.recording.read_bytes())
        incident = msgspec.convert({**fields, "ending": Ending[fields["ending"]].value}, Incident)
        with load_job(Request.from_api("./job", "in.txt", self.labels.get("options", {})), Watcher()) as job:
            step = replace(job.steps[0], sources=()) if "jar" in self.labels else job.steps[0]
            return diagnose(incident, FailureContext.of(job, step))

    def run(self, lab=None, **more):
        """Runs the job that has been written to the current folder, on the test's lab or else on the user's."""
        if "jar" in self.labels:
            environment = {**os.environ, **(lab.environment if lab else {})}
            command = [sys.executable, "-m", "mrlab", "shell", "bash", "-ec", _MAKE_JAR]
            subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True)
        options = {"on": "lab", "lab": lab and lab.cluster, **self.labels.get("options", {}), **more}
        return mrlab.run("./job.jar" if "jar" in self.labels else "./job", "in.txt", **options)

    def follow_advice(self, folder, failure=None):
        fix = self.labels.get("fix", [])
        if "adds" in self.labels:
            (folder / "job" / self.labels["adds"]).write_text("1\n", encoding="utf-8")
        elif not fix and "fixed_with" not in self.labels:
            sound = replace(self, labels={**self.labels, "slip": []})
            sound.write(folder)
        for old, new in fix:
            files = [folder / "job" / name for name, text in self.files.items() if old in text]
            assert files
            for file in files:
                file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def _expanded(source):
    for name, text in (("job", _JOB), ("main", _MAIN)):
        source = re.sub(rf"@{name}\((\w+), (\w+), (\w+)\)", text, source)
    return source.replace("@imports", _IMPORTS)


def replaced(source, replacements):
    for old, new in replacements:
        assert old in source
        source = source.replace(old, new.replace("\\n", "\n"), 1)
    return source


def failing_java_jobs():
    return {
        name: FailingJavaJob(name, {"input": "sales", **labels})
        for file in sorted(CORPUS.glob("*.toml"))
        for name, labels in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


def record(job):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        job.write(Path(folder))
        try:
            job.run()
        except mrlab.JobFailed as failed:
            job.save_recording(failed.step_failure.incident)
        else:
            print(f"{job.name} did not fail.")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(failing_java_jobs()[argument])
