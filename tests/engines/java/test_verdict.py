"""What mrlab makes of a driver's paths. The reports have the form that hadoop/src/driver/ writes."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import mrlab
from mrlab.engines.java.activity import Activity, parse_configurations, parse_reports
from mrlab.engines.java.driver import driver_arguments
from mrlab.engines.java.verdict import Verdict
from mrlab.engines.java.wanted_arguments import positions_in
from mrlab.model.failure import Ending, Incident, StepFailed
from mrlab.model.job import Input, InputFile, JavaStep, Job

RUN = "/user/root/mrlab/job/run"
INPUT, OUTPUT = f"{RUN}/input", f"{RUN}/output1"
STEP = JavaStep(program=Path("job"), main="Count")


class Notes(mrlab.Watcher):
    text = ""

    def note(self, text):
        self.text += f"{text}\n"


def real(path):
    return path if path.startswith(RUN) else f"{RUN}/written{path}"


def job(output, state="run", **inputs):
    reads = "".join(f"input\t{kind}\t{path}\n" for kind, paths in inputs.items() for path in paths.split())
    return f"job\t{state}\t\n{reads}output\t{real(output)}\t{output}\n"


def verdict(reports, step=STEP):
    files = tuple(InputFile(Path(name), Path(name)) for name in ("a.txt", "b.txt"))
    whole = Job(name="job", steps=(step,), inputs=(Input(files),), folder=Path("job"))
    activity = reports if isinstance(reports, Activity) else parse_reports(reports)
    return Verdict(whole, step, activity, "/user/root", OUTPUT, Notes())


def result_of(judge):
    written = [each.real_output for each in judge.activity.jobs]
    return judge.on_success(lambda folder: any(f"{path}/".startswith(f"{folder}/") for path in written))


def failure(printed):
    return StepFailed(Incident(ending=Ending.OTHER, detail=printed, exit_code=1))


@pytest.mark.parametrize(
    ("first", "second", "result", "note"),
    [
        ("/tmp1", OUTPUT, OUTPUT, ""),
        (f"{OUTPUT}_tmp", OUTPUT, OUTPUT, ""),
        (f"{OUTPUT}/0", f"{OUTPUT}/1", f"{OUTPUT}/1", "a later job read it: {output}/0."),
        ("/tmp1", "/final", real("/final"), "the result is its last job's: /final"),
        (OUTPUT, f"{OUTPUT}_sorted", OUTPUT, 'set output_at = "{output}_sorted"'),
    ],
)
def test_the_result_of_two_jobs_in_a_row(first, second, result, note):
    judge = verdict(job(first, given=INPUT) + job(second, own=f"{first}/part-*"))
    assert result_of(judge) == (result,)
    assert note in judge.watcher.text if note else judge.watcher.text == ""


def test_outputs_side_by_side_are_all_the_result():
    assert result_of(verdict(job(f"{OUTPUT}/a", given=INPUT) + job(f"{OUTPUT}/b", given=INPUT))) == (OUTPUT,)


@pytest.mark.parametrize(
    ("inputs", "names", "keys"),
    [
        ({"unnamed": "/user/root/input"}, [], {"input_at": "input"}),
        ({"unnamed": "/logs/*.txt"}, [], {"input_at": "/logs"}),
        ({"unnamed": "/in/a.txt /in/b.txt"}, [], {"input_at": "/in"}),
        ({"unnamed": "/in/x.txt /y"}, ["x", "y"], {"input_at": {"x": "/in/x.txt", "y": "/y"}}),
        (
            {"given": INPUT, "unnamed": "/users"},
            ["first", "users"],
            {"input_at": {"users": "/users"}, "arguments": ["{first}", "{output}"]},
        ),
    ],
)
def test_fixed_paths_get_a_job_file(inputs, names, keys):
    with pytest.raises(mrlab.UsageError) as refusal:
        result_of(verdict(job("/between", "skipped", **inputs) + job("/out", "skipped", own="/between")))
    lines = [line for line in refusal.value.advice.splitlines() if line.startswith("[") or " = " in line]
    job_file = tomllib.loads("\n".join(lines))
    assert list(job_file.get("input", [])) == names
    assert job_file["step"] == [{"java": ".", "main": "Count", **keys, "output_at": "/out"}]


def test_a_driver_that_stopped_early_may_not_have_shown_its_output():
    error = verdict(job("/between", "skipped", unnamed="/in")).on_failure(failure("NullPointerException"))
    assert 'input_at = "/in"' in error.advice and "output_at" not in error.advice


def test_a_copy_of_other_data_is_not_passed_off_as_the_result():
    with pytest.raises(mrlab.MrlabError, match=r"Count read /old\.txt, and not the input that you named"):
        result_of(verdict(job(OUTPUT, own="/copy") + "read\tOTHER\t/old.txt\n"))


@pytest.mark.parametrize(
    ("reports", "printed", "arguments"),
    [
        (
            "",
            "usage: Count [-numReducers N] -input <path> -output <path>",
            '["-input", "{input}", "-output", "{output}"]',
        ),
        ("", "Give --in=DIR and --out=DIR", '["--in={input}", "--out={output}"]'),
        (job(INPUT, own=OUTPUT), "Input path does not exist", '["{output}", "{input}"]'),
    ],
)
def test_other_arguments_are_taken_from_what_the_driver_shows(reports, printed, arguments):
    assert verdict(reports).on_failure(failure(printed)).advice.endswith(f"arguments = {arguments}")


@pytest.mark.parametrize(
    "printed",
    [
        "java.lang.IllegalArgumentException: java.net.URISyntaxException: Relative path in absolute URI: D:%5Cin",
        "java.io.IOException: No FileSystem for scheme: D",
        "InvalidInputException: Input path does not exist: file:/D:/in",
        "java.io.FileNotFoundException: File file:/D:/cache/pd.txt does not exist",
    ],
)
def test_a_windows_drive_has_its_own_message(printed):
    assert verdict("").on_failure(failure(printed)).message.startswith("The program names a path on the drive D:")


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        (
            "M.addInputPath(job, new Path(args[0]), F.class); M.addInputPath(job, new Path(args[1]), F.class);"
            "Path out = new Path(args[2]); F.setOutputPath(job, out);",
            "{input1} {input2} {output}",
        ),
        (
            "F.addInputPath(a, new Path(args[0])); F.setOutputPath(a, new Path(args[1]));"
            "F.addInputPath(b, new Path(args[1])); F.setOutputPath(b, new Path(args[2]));",
            "{input} {output}-between1 {output}",
        ),
        (
            "use(otherArgs[0]); F.setInputPaths(job, otherArgs[1]); F.setOutputPath(job, new Path(otherArgs[2]));",
            "VALUE {input} {output}",
        ),
        (
            "void main(String[] a) { F.addInputPath(j, new Path(a[0])); F.setOutputPath(j, new Path(a[1])); f(a[2]); }",
            "{input} {output} VALUE",
        ),
        ('F.addInputPath(job, new Path(args[0] + "/x")); F.setOutputPath(job, new Path(args[2]));', ""),
    ],
)
def test_the_source_shows_what_each_argument_is(code, arguments):
    assert positions_in(code) == arguments.split()


def test_any_other_failure_is_left_to_the_diagnosis():
    failed = failure("Usage: Count <in> <out> <k>\njava.io.IOException: No FileSystem for scheme: s3")
    assert verdict("").on_failure(failed) is failed


def test_the_job_history_shows_what_another_clusters_jobs_read():
    def configuration(number, source, output):
        values = {
            "mapreduce.job.dir": f"/staging/job_1_000{number}",
            "mapreduce.input.fileinputformat.inputdir": source,
            "mapreduce.output.fileoutputformat.outputdir": f"hdfs://nn:8020{output}",
        }
        return (
            "".join(f"<name>{name}</name><value>{value}</value>" for name, value in values.items()) + "</configuration>"
        )

    text = configuration(2, "hdfs://nn:8020/tmp1,hdfs://nn:8020/a&amp;b", OUTPUT) + configuration(1, INPUT, "/tmp1")
    jobs = parse_configurations(text, ["mrlab/job/run/input"])
    assert [each.inputs for each in jobs.values()] == [{INPUT: "given"}, {"/tmp1": "own", "/a&b": "unnamed"}]


def test_placeholders_are_filled_in_once_and_never_in_leading_words():
    words = ("-in={input}", "{output}", "{reducers}", "{stop.txt}", "a{2}")
    step = replace(STEP, leading_arguments=("{stop.txt}",), arguments=words, properties={"mapreduce.job.reduces": "3"})
    given = driver_arguments(step, ["/a", "/b"], "/{input}", {"stop.txt": ["/files/stop.txt"]})
    assert given == ["{stop.txt}", "-in={/a,/b}", "/{input}", "3", "/files/stop.txt", "a{2}"]
