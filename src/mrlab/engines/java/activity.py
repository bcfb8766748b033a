"""Says what a driver's jobs read and wrote, and which of their folders is the step's result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape


@dataclass
class SubmittedJob:
    # The lab does not run a job that would read other data in place of the input.
    was_run: bool = True
    # Each path is "given" by the user, the program's "own", or "unnamed".
    inputs: dict[str, str] = field(default_factory=dict)
    # The driver knows its output by one path, and the files lie at the other.
    output: str = ""
    real_output: str = ""


@dataclass
class Activity:
    jobs: list[SubmittedJob] = field(default_factory=list)
    opened_the_input: bool = False
    # The program opened these paths. The first are files in HDFS, and shipped files stood in for the others.
    other_files: list[str] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)
    asked_for_local_mode: bool = False

    def paths(self, kind: str) -> list[str]:
        return list(dict.fromkeys(path for job in self.jobs for path, each in job.inputs.items() if each == kind))

    @property
    def read_the_input(self) -> bool:
        return self.opened_the_input or bool(self.paths("given"))

    def outputs_under(self, folder: str) -> dict[str, bool]:
        """Returns the real paths there that jobs wrote, and for each whether a later job read it."""
        return {
            job.real_output: any(
                is_under(fixed_part(path), job.output) or is_under(job.output, fixed_part(path))
                for later in self.jobs[number:]
                for path, kind in later.inputs.items()
                if kind == "own"
            )
            for number, job in enumerate(self.jobs, 1)
            if is_under(job.real_output, folder)
        }


def parse_reports(text: str) -> Activity:
    """Reads the lines that hadoop/src/driver/ leaves. Each has a subject, a detail and a path."""
    activity = Activity()
    for subject, detail, path in re.findall(r"^(\w+)\t(.*?)\t(.*)$", text, re.MULTILINE):
        match subject, detail:
            case "job", _:
                activity.jobs.append(SubmittedJob(was_run=detail == "run"))
            case "input", _:
                activity.jobs[-1].inputs[path] = detail
            case "output", _:
                activity.jobs[-1].output, activity.jobs[-1].real_output = path, detail
            case "read", "GIVEN":
                activity.opened_the_input = True
            case "read", "OTHER":
                activity.other_files.append(path)
            case "read", "SHIPPED":
                activity.stand_ins.append(path)
            case "local", _:
                activity.asked_for_local_mode = True
    return activity


def parse_configurations(text: str, given: Sequence[str]) -> dict[str, SubmittedJob]:
    """Reads the configurations that a cluster keeps in its job history, and returns the jobs by their ids.

    `given` has the paths that the driver was given, which the jobs have made absolute.
    """
    jobs: dict[str, SubmittedJob] = {}
    configurations = [_properties(each) for each in text.split("</configuration>")[:-1]]
    for properties in sorted(configurations, key=_job_id):
        output = without_host(properties.get("mapreduce.output.fileoutputformat.outputdir", ""))
        job = SubmittedJob(output=output, real_output=output)
        for path in map(without_host, _input_paths(properties)):
            if any(is_under(fixed_part(path), earlier.output) for earlier in jobs.values()):
                job.inputs[path] = "own"
            else:
                job.inputs[path] = (
                    "given" if any(fixed_part(without_host(each)) in path for each in given) else "unnamed"
                )
        jobs.setdefault(_job_id(properties), job)
    return jobs


def is_under(path: str, folder: str) -> bool:
    return bool(folder) and f"{path}/".startswith(f"{folder.rstrip('/')}/")


def fixed_part(pattern: str) -> str:
    """Returns the folder above the first name that holds a wildcard, or the whole path if none does."""
    return re.sub(r"/[^/]*[*?\[{].*", "", pattern)


def without_host(address: str) -> str:
    return re.sub(r"^\w+:(//[^/]*)?", "", address).rstrip("/")


def _properties(xml: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in re.findall(r"<name>(.*?)</name>\s*<value>(.*?)</value>", xml)}


def _job_id(properties: Mapping[str, str]) -> str:
    return properties.get("mapreduce.job.dir", "").rpartition("/")[2]


def _input_paths(properties: Mapping[str, str]) -> list[str]:
    """MultipleInputs keeps lists of PATH;CLASS, under one name in the new API and another in the old."""
    names = (
        "mapreduce.input.fileinputformat.inputdir",
        "mapreduce.input.multipleinputs.dir.formats",
        "mapred.input.dir.formats",
    )
    entries = [entry for name in names for entry in re.split(r"(?<!\\),", properties.get(name, "")) if entry]
    return [entry.partition(";")[0].replace("\\,", ",") for entry in entries]
