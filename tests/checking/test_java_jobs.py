"""check on Java jobs: each wrong one gets its one finding, at its line, and each right one passes.

The labels are model-labelled, and were written before the jobs first ran.
"""

from pathlib import Path

import pytest

import mrlab

pytestmark = [pytest.mark.cluster, pytest.mark.usefixtures("warm_jvm")]

JOBS = Path(__file__).with_name("java_jobs")
SALES = JOBS / "sales.csv"
TOTALS = "milk\t3\nrice\t16\nsalt\t1\ntea\t38\n"

# Each has the lesson, and words from the explanation.
WRONG = {
    "misspelt-map": ("overrides-nothing", "`map(LongWritable, Text, Context)`, and Hadoop calls `map(Object, Text,"),
    "misspelt-cleanup": ("overrides-nothing", "`cleanUp(Context)`, and Hadoop calls `cleanup(Context)`"),
    "kept-key": ("kept-writable", ""),
    "kept-list": ("kept-writable", ""),
    "kept-line": ("kept-writable", ""),
    "counted-then-summed": ("values-twice", "The loop at Parts.java, line"),
    "static-total": ("static-field", "The mapper changes `total`"),
    "static-table": ("static-field", "the mapper still finds `null` in it"),
    "static-heading": ("static-field", "counts on what another has left in one. The reducer changes `written`."),
    "reused-key-without-hash": ("no-hash-code", "Name has only Object's"),
    "hash-of-more": ("hash-disagrees", ""),
    "short-read": ("write-read-disagree", "fails on the 4 bytes"),
    "uncleared-list": ("write-read-disagree", "all records into one Growing"),
    "no-to-string": ("no-to-string", ""),
    "heading-by-flag": ("first-line-lost", ""),
    "rank-in-second-job": ("per-reducer", ""),
    "first-value": ("value-order", ""),
    "combiner-type": ("combiner-crash", ""),
    "combiner-counts": ("combiner-changes", ""),
    "idle-reducer": ("idle-reducer", ""),
}
# Each has its result, where that is short.
RIGHT = {
    "old-api": "milk\t.\nrice\t,,.\nsalt\t.\ntea\t,,,,.\n",
    "float-sum": None,
    "static-top-two": "2024-03-20,west,rice,1,301.01\n2024-03-09,west,tea,7,512.13\n",
    "first-then-rest": "milk\t3\nrice\t9\nsalt\t1\ntea\t20\n",
    "marked-twice": None,
    "fixed-partitions": None,
    "partitioner-fixes-reducers": TOTALS,
    "cached-file": TOTALS.replace("tea\t38\n", ""),
    "map-value": None,
    "job-control": TOTALS,
    "named-outputs": TOTALS,
    "multiple-inputs": TOTALS,
    "sequence-file": TOTALS,
}

AMOUNTS = "import sys\nfor line in sys.stdin: print('all', line.split(',')[3], sep='\\t')\n"
MEAN = (
    "import sys\nvalues = [int(line.split()[1]) for line in sys.stdin]\nif values: print(sum(values) / len(values))\n"
)
MIXED = """
[input]
sales = []

[[step]]
name = "mean"
mapper = "amounts.py"
reducer = "mean.py"
reducers = 1

[[step]]
reads = ["sales"]
java = "Over.java"
arguments = ["{mean}"]
input_at = "/data/sales"
output_at = "/data/over"
"""
OVER = """
import org.apache.hadoop.fs.*;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.*;

public class Over extends Mapper<Object, Text, String, String> {
  protected void map(Object offset, Text line, Context context) throws java.io.IOException, InterruptedException {
    String[] sale = line.toString().split(",");
    if (Integer.parseInt(sale[3]) > context.getConfiguration().getDouble("mean", 0)) context.write(sale[2], sale[3]);
  }

  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    FileSystem files = FileSystem.get(job.getConfiguration());
    job.getConfiguration().set("mean", new String(files.open(new Path(args[0], "part-00000")).readAllBytes()).strip());
    job.setMapperClass(Over.class);
    job.setNumReduceTasks(0);
    org.apache.hadoop.mapreduce.lib.input.FileInputFormat.addInputPaths(job, "hdfs://localhost:9000/data/sales");
    org.apache.hadoop.mapreduce.lib.output.FileOutputFormat.setOutputPath(job, new Path("/data/over"));
    job.waitForCompletion(true);
  }
}
"""


def check(program, name, inputs=SALES, **options):
    return mrlab.check(JOBS / f"{program}.java", inputs, arguments=[name], **{"timeout": 60, **options})


def marked_line(name):
    lines = (JOBS / "Wrong.java").read_text(encoding="utf-8").splitlines()
    return next((number for number, line in enumerate(lines, 1) if line.endswith(f"// {name}")), None)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_job_gets_its_one_finding(name):
    lesson, words = WRONG[name]
    (finding,) = check("Wrong", name).findings
    assert (finding.lesson, finding.severity) == (lesson, "error")
    assert words in finding.explanation
    assert finding.input_count <= 3
    if line := marked_line(name):
        assert (Path(finding.script).name, finding.line) == ("Wrong.java", line)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_job_passes(name, tmp_path):
    expect = None
    if RIGHT[name]:
        (expect := tmp_path / "expected.txt").write_text(RIGHT[name], encoding="utf-8")
    report = check("Right", name, expect=expect)
    assert report.findings == []
    if name == "float-sum":
        assert any("floating-point noise" in note for note in report.notes)
    statuses = {each.topic: each.status for each in report.checks}
    assert statuses["reducers"] == ("skipped" if name in ("fixed-partitions", "static-top-two") else "passed")


def test_a_static_field_that_only_the_driver_prints_is_a_warning():
    report = check("Wrong", "static-printed")
    assert report.passed
    assert [(each.lesson, each.line) for each in report.findings] == [("static-field", marked_line("static-printed"))]
    assert "getCounter" in report.findings[0].fix


def test_a_crash_is_explained_with_its_line_and_its_record():
    (finding,) = check("Wrong", "bad-line").findings
    assert finding.lesson == "crash"
    assert finding.error.location.endswith(f"Wrong.java, line {marked_line('bad-line')}")
    assert "sales.csv, line 2: '2024-01-05,north,rice,9,0.07'" in finding.explanation


def test_a_hang_is_stopped_and_the_next_check_works():
    (finding,) = check("Wrong", "endless", timeout=4).findings
    assert finding.lesson == "hang"
    assert f"Wrong.java, line {marked_line('endless')}, on '2024-01-05,north,tea,4,1234.56'" in finding.explanation
    assert check("Wrong", "first-value").findings[0].lesson == "value-order"


def test_a_wrong_answer_differs_from_the_expected_one(tmp_path):
    (tmp_path / "expected.txt").write_text(TOTALS.replace("38", "39"), encoding="utf-8")
    (finding,) = check("Right", "multiple-inputs", expect=tmp_path / "expected.txt").findings
    assert [[row.text for row in run.rows if row.differs] for run in finding.runs] == [["tea\t39"], ["tea\t38"]]


def test_a_large_input_is_sampled_and_its_finding_is_shrunk(tmp_path):
    lines = (f"2024-01-01,shop{number % 7},item{number % 400},{number % 9},1.5\n" for number in range(30_000))
    (tmp_path / "many.csv").write_text("".join(lines), encoding="utf-8")
    report = check("Wrong", "kept-list", tmp_path / "many.csv")
    assert report.checked_lines == 2000
    assert [(finding.lesson, finding.input_count) for finding in report.findings] == [("kept-writable", 2)]


def test_java_and_python_steps_share_named_data_and_fixed_paths(tmp_path):
    (tmp_path / "Over.java").write_text(OVER, encoding="utf-8")
    (tmp_path / "amounts.py").write_text(AMOUNTS, encoding="utf-8")
    (tmp_path / "mean.py").write_text(MEAN, encoding="utf-8")
    (tmp_path / "job.toml").write_text(MIXED, encoding="utf-8")
    (tmp_path / "expected.txt").write_text("rice\t9\nrice\t6\ntea\t20\ntea\t7\n", encoding="utf-8")
    report = mrlab.check(tmp_path, {"sales": SALES}, expect=tmp_path / "expected.txt", timeout=60)
    assert report.findings == []
    assert {"pipe", "static-fields", "expected"} <= {each.topic for each in report.checks if each.status == "passed"}

    (tmp_path / "job.toml").write_text(MIXED.partition("input_at")[0], encoding="utf-8")
    with pytest.raises(mrlab.MrlabError, match='input_at = "/data/sales"'):
        mrlab.check(tmp_path, {"sales": SALES}, timeout=60)
