"""A reader can follow the tutorials in `client`, with only the two lines that the manual gives changed."""

import re

import pytest
from support.lesson_runs import JOBS, ROOT, TUTORIALS, code_blocks, needs_tutorials

import mrlab

pytestmark = pytest.mark.cluster

SECTION = "Following the tutorials themselves"
# In the order of the tutorial's run.sh scripts.
PROGRAMS = ["wordcount", "sort_offset", "sort_numeric", "sort_buckets", "weather", "friends"]


def manual():
    """The `fs -put` commands, the two lines of run.sh, and the commands for mrjob."""
    return code_blocks(ROOT / "docs" / "lessons.md", "sh", SECTION)


def bash(lab, script, files=()):
    """Runs the script in the checkout, or in a new folder that holds the files."""
    if files:
        folder = lab.exec("mktemp", "-d").stdout.strip()
        for name, path in files.items():
            lab.exec("tee", f"{folder}/{name}", stdin=path.read_text(encoding="utf-8"))
        script = f"cd {folder}\n{script}"
    return lab.exec("bash", "-c", script).stdout


def tutorial_program(name, mapper, reducer):
    return {mapper: TUTORIALS / "programs" / name / "map.py", reducer: TUTORIALS / "programs" / name / "red.py"}


def our_answer(job):
    return mrlab.run(job, on="local").text


@pytest.fixture(scope="module")
def uploaded(lab):
    bash(lab, "set -e\n" + manual()[0])
    return lab


@needs_tutorials
@pytest.mark.parametrize(
    "program", [name if name == "sort_buckets" else pytest.param(name, marks=pytest.mark.slow) for name in PROGRAMS]
)
def test_the_run_scripts(uploaded, program):
    text = (TUTORIALS / "mapreduce-cases.zh.txt").read_text(encoding="utf-8")
    scripts = re.findall(r"^STREAM_JAR_PATH=.*?\n(.*? jar .*?)(?:\n\n|\Z)", text, re.DOTALL | re.MULTILINE)
    script = dict(zip(PROGRAMS, scripts, strict=True))[program]
    output = re.search(r'OUTPUT\w*="(.*)"', script)[1]
    if program == "sort_offset":  # its own -rmr is a comment
        uploaded.exec("hadoop", "fs", "-rm", "-r", "-f", output)
    bash(uploaded, f"{manual()[1]}{script}\n\n", tutorial_program(program, *re.findall(r"-file \./(\S+)", script)))

    result = uploaded.read(f"{output}/part-*")
    if program == "sort_buckets":  # the tutorial leaves its offset in
        assert result == "".join(f"{10000 + number}\thello\n" for number in range(1, 25))
    else:
        assert result.split() == our_answer(program.replace("_", "-")).split()


@needs_tutorials
@pytest.mark.slow
def test_scripts_started_by_their_shebangs(uploaded):
    text = (TUTORIALS / "mrjob.zh.txt").read_text(encoding="utf-8")
    options = re.search(r"^hadoop jar \S+ (.*)", text, re.MULTILINE)[1]
    files = tutorial_program("sort_offset", "mapper.py", "reducer.py")
    assert [path.read_text().split()[0] for path in files.values()] == ["#!/usr/bin/python", "#!/usr/local/bin/python"]
    uploaded.put("word", "10\tb\n9\ta\n")
    uploaded.exec("hadoop", "fs", "-rm", "-r", "-f", "/output")
    bash(uploaded, f"{manual()[1]}hadoop jar $STREAM_JAR_PATH {options}", files)
    assert uploaded.read("/output/word/part-*") == "9\ta\n10\tb\n"


@pytest.mark.parametrize(
    ("script", "job"),
    [
        ("top_words.py", "mrjob-topn"),
        pytest.param("word_count.py", "mrjob-wordcount", marks=pytest.mark.slow),
    ],
)
def test_mrjob_submits_by_itself(lab, script, job):
    commands = manual()[2].replace("mrjob-topn/top_words.py", f"{job}/{script}")
    result = bash(lab, "set -e\n" + commands).splitlines()
    assert [line for line in result if "\t" in line] == our_answer(job).splitlines()


@needs_tutorials
@pytest.mark.slow
def test_the_tutorials_own_mrjob_script(lab):
    commands = manual()[2].replace("jobs/mrjob-topn/top_words.py", "top_n.py").replace("data/prose.txt", "input.txt")
    files = {"top_n.py": TUTORIALS / "programs" / "mrjob" / "top_n.py", "input.txt": TUTORIALS / "data" / "input.txt"}
    assert bash(lab, "set -e\n" + commands, files).endswith('"to"\t4\n"will"\t3\n"time"\t3\n"us"\t2\n"they"\t2\n')


@pytest.mark.slow
def test_the_java_job_by_hand(lab):
    (commands,) = code_blocks(JOBS / "wordcount-java" / "README.md", "sh", "By hand")
    assert bash(lab, "set -e\n" + commands).endswith(our_answer("wordcount"))
