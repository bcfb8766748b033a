"""Each criterion passes right work, and fails the work that it is meant for."""

import pytest
from support.assignments import MAPPER, TOTALS, USUAL_CRITERIA, failed_criterion, marks_of, reducer

from mrlab.course.feedback import fault_as_text

SUM_ALL_IN_THE_MAPPER = """
import sys
from collections import Counter
totals = Counter()
for line in sys.stdin:
    key, number = line.split(",")
    totals[key] += int(number)
for key, total in totals.items():
    print(key, total, sep="\\t")
"""
ONE_STEP = '[[step]]\nmapper = "mapper.py"\nreducer = "reducer.py"\n'
# The keys pass through the partitioner with their numbers, so one key's records are scattered.
SCATTERED = {**TOTALS, "job.toml": ONE_STEP + "key_fields = 2\n"}
LAST_GROUP_UNGUARDED = """
import sys
current = None
for line in sys.stdin:
    key, number = line.split()
    if key != current:
        if current is not None:
            print(current, total, sep="\\t")
        current, total = key, 0
    total += int(number)
print(current, total, sep="\\t")
"""
COUNTS = {"mapper.py": MAPPER, "reducer.py": reducer("sum(1 for _ in numbers)")}
LEAST = {"mapper.py": MAPPER.replace("number, sep", 'f"{int(number):03}", sep'), "reducer.py": reducer("min(numbers)")}


@pytest.mark.parametrize(
    ("work", "solution", "criterion", "title"),
    [
        ({**TOTALS, "combiner.py": TOTALS["reducer.py"]}, TOTALS, None, None),
        ({**TOTALS, "reducer.py": reducer("max(numbers)")}, TOTALS, "values", "The result is wrong"),
        ({**TOTALS, "reducer.py": "import sys; sys.stdin.read()"}, TOTALS, "values", "The job writes nothing"),
        (
            {**TOTALS, "reducer.py": TOTALS["reducer.py"].replace('sep="\\t"', 'sep=", "')},
            TOTALS,
            "values",
            "The rows have the wrong format",
        ),
        ({"mapper.py": SUM_ALL_IN_THE_MAPPER}, TOTALS, "splits", "The result is wrong with several mappers"),
        ({**TOTALS, "mapper.py": MAPPER + "del key\n"}, TOTALS, "splits", "The job fails when a mapper gets no input"),
        (SCATTERED, TOTALS, "reducers", "The result is wrong with several reducers"),
        (
            {**SCATTERED, "job.toml": SCATTERED["job.toml"] + "reducers = 1\n"},
            TOTALS,
            "reducers",
            "The result is wrong with several reducers",
        ),
        ({**TOTALS, "job.toml": ONE_STEP + "reducers = 1\n"}, TOTALS, None, None),
        (
            {**TOTALS, "reducer.py": LAST_GROUP_UNGUARDED},
            TOTALS,
            "reducers",
            "The job fails when a reducer gets no input",
        ),
        (
            {**LEAST, "reducer.py": reducer("next(numbers)")},
            LEAST,
            "value-order",
            "The result is wrong when a key's values come in another order",
        ),
        (
            {**COUNTS, "combiner.py": COUNTS["reducer.py"]},
            COUNTS,
            "combiner",
            "The result is wrong when the combiner runs",
        ),
    ],
)
def test_work_loses_the_marks_from_its_first_fault_on(tmp_path, work, solution, criterion, title):
    marks = marks_of(tmp_path, work, solution=solution)
    assert (failed_criterion(marks), marks.fault and marks.fault.title) == (criterion, title)
    passed = USUAL_CRITERIA.index(criterion) if criterion else 5
    assert (marks.score, marks.max_score, marks.ran) == (passed, 5, True)
    assert all(verdict.status == "skipped" for verdict in marks.verdicts[passed + 1 :])
    assert not marks.fault or marks.fault.example.input_count <= 6


def test_work_that_needs_its_combiner_has_the_right_values(tmp_path):
    work = {**TOTALS, "combiner.py": TOTALS["reducer.py"], "reducer.py": "import sys; sys.stdout.writelines(sys.stdin)"}
    marks = marks_of(tmp_path, work, criteria=["values", "combiner", "splits"])
    assert (marks.score, marks.fault.title) == (1, "The result is wrong when the combiner does not run")


def test_what_no_criterion_varies_is_as_hadoop_has_it(tmp_path):
    work = {**COUNTS, "combiner.py": COUNTS["reducer.py"]}
    assert failed_criterion(marks_of(tmp_path, work, solution=COUNTS, criteria=["values"])) == "values"


def test_a_seed_repeats_the_marks_and_the_example(tmp_path):
    work = {**TOTALS, "reducer.py": reducer("max(numbers)")}
    first, again, other = (marks_of(tmp_path, work, seed=seed) for seed in (5, 5, 6))
    assert first == again
    assert first.fault.example != other.fault.example


def test_a_crash_names_the_line_of_the_example_that_is_shown(tmp_path):
    mapper = MAPPER + "    1 / (int(number) % 7)\n"
    marks = marks_of(tmp_path, {**TOTALS, "mapper.py": mapper})
    failure, lines = marks.fault.failure, marks.fault.example.input["numbers.csv"]
    assert not marks.ran
    assert failure.location.endswith("mapper.py, line 5")
    assert failure.record.place == f"numbers.csv, line {lines.index(failure.record.text) + 1}"
    assert len(lines) <= 4
    assert "--skip-lines" not in failure.advice


@pytest.mark.parametrize(
    ("work", "title", "words"),
    [
        ({"notes.txt": "I ran out of time."}, "The work cannot be run", "is not a job"),
        ({**TOTALS, "mapper.py": 'print "a"'}, "The job fails", "Python 2"),
        ({**TOTALS, "reducer.py": "while True: pass"}, "The job goes past a limit", "reducer.py"),
        ({"job.py": "from mrjob.job import MRJob\nclass A(MRJob):\n  def mapper(self, k, v): yield v, 1\nA.run()"},
         "The work is in another language", "takes streaming"),
    ],
)  # fmt: skip
def test_work_that_gives_no_result_is_told_apart(tmp_path, work, title, words):
    marks = marks_of(tmp_path, work, settings="seconds = 2" if "limit" in title else "")
    assert (marks.ran, marks.score, marks.fault.title) == (False, 0, title)
    assert words in " ".join(fault_as_text(marks.fault).split())
    assert "mapreduce.task.timeout" not in fault_as_text(marks.fault)


def test_mrjobs_json_is_named_as_the_format(tmp_path):
    script = """
    from mrjob.job import MRJob
    class Totals(MRJob):
        def mapper(self, _, line):
            yield line.split(",")[0], int(line.split(",")[1])
        def reducer(self, key, numbers):
            yield key, sum(numbers)
    Totals.run()
    """
    marks = marks_of(tmp_path, {"totals.py": script}, settings='languages = ["streaming", "mrjob"]')
    assert "OUTPUT_PROTOCOL" in marks.fault.detail


@pytest.mark.parametrize(("sort", "criterion"), [("-k1,1", None), ("-k1,1r", "order")])
def test_order_within_each_part_holds_with_several_reducers(tmp_path, sort, criterion):
    work = {**TOTALS, "job.toml": f'{ONE_STEP}sort = "{sort}"\n'}
    marks = marks_of(tmp_path, work, criteria=["values", 'order\nwithin = "part"', "reducers"])
    assert failed_criterion(marks) == criterion


def test_a_total_order_must_survive_several_reducers(tmp_path):
    solution = {**TOTALS, "job.toml": ONE_STEP + "reducers = 1\n"}
    marks = marks_of(tmp_path, TOTALS, solution=solution, criteria=["values", "order", "reducers"])
    assert marks.fault.title == "The rows are out of order with several reducers"


@pytest.mark.parametrize(
    ("work", "criterion"),
    [
        ({**TOTALS, "mapper.py": SUM_ALL_IN_THE_MAPPER}, None),
        (TOTALS, "shuffle"),
        (
            {
                **TOTALS,
                "mapper.py": MAPPER
                + 'print("reporter:counter:Map-Reduce Framework,Reduce input records,-60", file=sys.stderr)\n',
            },
            "shuffle",
        ),
    ],
)
def test_shuffle_counts_the_records_that_reach_a_reducer(tmp_path, work, criterion):
    solution = {**TOTALS, "combiner.py": TOTALS["reducer.py"]}
    assert failed_criterion(marks_of(tmp_path, work, solution=solution, criteria=["values", "shuffle"])) == criterion


def test_steps(tmp_path):
    work = {**TOTALS, "job.toml": f'{ONE_STEP}[[step]]\nreducer = "reducer.py"\n'}
    assert failed_criterion(marks_of(tmp_path, work, criteria=["values", "steps\nmost = 2"])) is None
    marks = marks_of(tmp_path, work, criteria=["values", 'steps\nmost = 1\nadvice = "One will do."'])
    assert (marks.fault.detail, marks.fault.advice) == ("It runs 2 Hadoop jobs, and may run 1.", "One will do.")


@pytest.mark.parametrize(
    ("value", "criterion"),
    [('__import__("statistics") and sum(numbers)', None), ("sum(list(numbers))", "memory")],
)
def test_memory_is_what_grows_with_the_key(tmp_path, value, criterion):
    marks = marks_of(tmp_path, {**TOTALS, "reducer.py": reducer(value)}, criteria=["values", "memory"])
    assert failed_criterion(marks) == criterion


def test_each_named_input_takes_its_file_and_tasks_get_the_assignments_files(tmp_path):
    generator = """
    def generate(random, size):
        return {"left.txt": [f"l{random.random()}"], "right.txt": [f"r{random.random()}"]}
    """
    tagging = "import sys\nfor line in sys.stdin: print(open('tag.txt').read() + line, end='')"
    job = '[input]\nleft = []\nother = ["sample/right.txt"]\n[[step]]\nreads = ["other"]\nmapper = "tag.py"\n'
    job += 'name = "tagged"\n[[step]]\nreads = ["left", "tagged"]\nmapper = "cat"\n'
    solution = {"mapper.py": tagging.replace(".read()", ".read() * (line[0] == 'r')")}
    files = {"generate.py": generator, "tag.txt": "theirs"}
    work = {"job.toml": job, "tag.py": tagging, "tag.txt": "my own"}
    options = {"solution": solution, "criteria": ["values"], "settings": 'files = ["tag.txt"]', **files}
    assert marks_of(tmp_path, work, **options).score == 1
    marks = marks_of(tmp_path, {**work, "job.toml": job.replace("left", "third")}, **options)
    assert "has an input named third" in marks.fault.detail


JAVA = """
import java.io.IOException;
import java.util.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

public class Totals {
  public static class Parse extends Mapper<Object, Text, Text, LongWritable> {
    public void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      String[] fields = line.toString().split(",");
      context.write(new Text(fields[0]), new LongWritable(Long.parseLong(fields[1])));
    }
  }
  public static class Add extends Reducer<Text, LongWritable, Text, LongWritable> {
    public void reduce(Text key, Iterable<LongWritable> all, Context context) throws IOException, InterruptedException {
      List<Long> kept = new ArrayList<>();
      long total = 0;
      for (LongWritable number : all) { total += number.get(); /* each */ }
      context.write(key, new LongWritable(total + 0 * kept.size()));
    }
  }
  public static class Scatter extends Partitioner<Text, LongWritable> {
    public int getPartition(Text key, LongWritable number, int count) { return (int) (number.get() % count); }
  }
  public static void main(String[] args) throws Exception {
    Job job = Job.getInstance();
    job.setJarByClass(Totals.class);
    job.setMapperClass(Parse.class);
    job.setCombinerClass(Add.class);
    job.setReducerClass(Add.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    /* driver */
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
"""


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("comment", "code", "criterion"),
    [
        ("/* each */", "", None),
        ("/* each */", "kept.add(number.get());", "memory"),
        ("/* driver */", "job.setNumReduceTasks(1); job.setPartitionerClass(Scatter.class);", "reducers"),
    ],
)
def test_java_is_marked_against_a_python_solution(tmp_path, comment, code, criterion):
    marks = marks_of(
        tmp_path,
        {"Totals.java": JAVA.replace(comment, code)},
        solution={**TOTALS, "combiner.py": TOTALS["reducer.py"]},
        criteria=[*USUAL_CRITERIA, "shuffle", "steps\nmost = 1", "memory"],
        settings='languages = ["streaming", "java"]',
    )
    assert (failed_criterion(marks), marks.language, marks.ran) == (criterion, "java", True), marks.fault


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("source", "target", "driver"),
    [
        ('"hdfs://localhost:9000/data/in"', '"/data/out"', ""),
        ("args[1]", "args[3]", 'if (args.length < 4) System.exit(2); String flags[] = {"-input", "-output"};'),
    ],
)
def test_a_java_driver_gets_the_input_in_its_own_way(tmp_path, source, target, driver):
    program = JAVA.replace("args[1]", target).replace("args[0]", source).replace("/* driver */", driver)
    options = {"criteria": ["values", "splits"], "settings": 'languages = ["streaming", "java"]'}
    marks = marks_of(tmp_path, {"Totals.java": program}, **options)
    assert marks.score == 2, marks.fault
