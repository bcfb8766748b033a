"""Made-up submissions and grades, for the tests of `mrlab grade`."""

import csv
import io
import tarfile
import zipfile

from support.user import SUM_REDUCER, WORD_MAPPER

from mrlab.checking.report import Row
from mrlab.course.marks import Example, Fault, Marks, Verdict
from mrlab.course.reports.gradebook import Grade, Gradebook

JOB = {"mapper.py": WORD_MAPPER, "reducer.py": SUM_REDUCER}
MRJOB = "from mrjob.job import MRJob\nclass Count(MRJob):\n    pass\nCount.run()\n"
JAVA = "public class Count { public static void main(String[] args) {} }\n"
ASSIGNMENT = {
    "assignment.toml": """title = "Word count"
size = 20
seconds = 2
[[criterion]]
kind = "values"
marks = 6
[[criterion]]
kind = "splits"
marks = 4
""",
    "README.md": "Count the words.",
    "generate.py": """def generate(random, size):
    return {"words.txt": [" ".join(random.choices("abcd", k=3)) for _ in range(size)]}
""",
    "starter/streaming/mapper.py": "import sys\nsys.stdin.read()\n",
    "starter/streaming/reducer.py": "import sys\nsys.stdin.read()\n",
    "solution/streaming/mapper.py": "# Only the solution has this line." + WORD_MAPPER,
    "solution/streaming/reducer.py": SUM_REDUCER,
}
WRONG_JOB = JOB | {"mapper.py": WORD_MAPPER.replace("1", "2")}
CRITERIA = {"values": 5, "splits": 2, "reducers": 2, "combiner": 1}


class _GbkName(zipfile.ZipInfo):
    """Is stored as Chinese Windows stores a name: in GBK, with no flag that says so."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("gbk"), self.flag_bits


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def zipped(files, gbk=False, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(_GbkName(name) if gbk else name, content, compression)
    return buffer.getvalue()


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, target in dict(links).items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read_csv(content, **options):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), **options))


def made_up_grade(student, passed=4, fault=None, ran=True, **fields):
    """`passed` is the number of criteria before the one that fails."""
    statuses = ["passed"] * passed + ["failed"] + ["skipped"] * len(CRITERIA)
    verdicts = [
        Verdict(kind=kind, title=f"Right in {kind}", status=status, max_score=marks)
        for (kind, marks), status in zip(CRITERIA.items(), statuses, strict=False)
    ]
    if passed < len(CRITERIA) and not fault:
        example = Example(
            input={"words.txt": ["a a"]},
            input_count=1,
            expected=[Row(text="a\t2", differs=True)],
            expected_count=1,
            result=[Row(text="a\t1 ", differs=True)],
            result_count=1,
        )
        fault = Fault(title=f"Fault in {list(CRITERIA)[passed]}.", example=example)
    return Grade(student=student, marks=Marks(seed=987654321, verdicts=verdicts, fault=fault, ran=ran), **fields)


def made_up_book(*grades, title="Word count"):
    return Gradebook(title=title, seed=987654321, criteria=CRITERIA, grades=list(grades))
