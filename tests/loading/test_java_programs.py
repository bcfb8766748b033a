"""A Java program is read as courses hand it out, with no job.toml and no compiler."""

import io
import zipfile
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest

import mrlab
from mrlab.loading.loader import load_job
from mrlab.loading.request import Request

MAIN = "public static void main(String[] args) { run(args); }"
DRIVER_CLASS = b"\x01\x00\x04main\x01\x00\x16([Ljava/lang/String;)V\x01\x00\x12org/apache/hadoop/"
MAVEN = "p/src/main/java"


def source(name, body=MAIN):
    package, _, simple = name.rpartition(".")
    return (f"package {package};\n" if package else "") + f"public class {simple} {{\n{body}\n}}\n"


def jar(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def pom(*dependencies, rest=""):
    tags = ("groupId", "artifactId", "version", "scope")
    entries = ("".join(f"<{t}>{v}</{t}>" for t, v in zip(tags, each.split(":"), strict=False)) for each in dependencies)
    listed = "".join(f"<dependency>{entry}</dependency>" for entry in entries)
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0">{rest}<dependencies>{listed}</dependencies></project>'


@contextmanager
def loaded(here, files, job, **options):
    here.write({"in.txt": "a\n", **files})
    with load_job(Request(job=job, inputs=["in.txt"], **options), mrlab.Watcher()) as result:
        yield result


def step_of(here, files, job, **options):
    with loaded(here, files, job, **options) as result:
        return result.steps[0]


def refusal(here, files, job, **options):
    with pytest.raises(mrlab.UsageError) as raised:
        step_of(here, files, job, **options)
    return raised.value


def names(files):
    return sorted(file.name for file in files)


PROJECT = {
    "p/pom.xml": pom("org.apache.hadoop:hadoop-client:3.3.6", "junit:junit:4.12"),
    f"{MAVEN}/a/Count.java": source("a.Count", MAIN + " Split s; util.Words w; // Unused"),
    f"{MAVEN}/a/Split.java": source("a.Split", ""),
    f"{MAVEN}/a/Unused.java": "package a; class Unused { broken",
    f"{MAVEN}/b/Split.java": source("b.Split", ""),
    f"{MAVEN}/util/Words.java": source("util.Words", ""),
    "p/src/main/resources/words.txt": "",
    "p/src/main/resources/core-site.xml": "",
    "p/src/test/java/a/CountTest.java": source("a.CountTest"),
    "p/target/generated/Made.java": source("Made"),
    "p/stop.txt": "",
}


@pytest.mark.parametrize("job", ["p", "p/pom.xml", "p/src", MAVEN, f"{MAVEN}/a/Count.java"])
def test_a_project_is_read_from_any_of_its_levels(here, job):
    step = step_of(here, PROJECT, job)
    assert step.main == "a.Count"
    assert [(each.package, each.original.stem) for each in step.sources] == [
        ("a", "Count"),
        ("a", "Split"),
        ("util", "Words"),
    ]
    assert step.source_file("a", "Split.java") == here.folder / MAVEN / "a/Split.java"
    assert step.source_file("b", "Split.java") is None
    assert names(step.resources) == ["words.txt"]
    assert step.pom is None  # Hadoop and JUnit need no download.


def test_the_tasks_get_a_projects_data_and_not_its_build(here):
    assert names(step_of(here, PROJECT, "p").files) == ["stop.txt"]


def test_a_lone_file_takes_along_only_what_it_names(here):
    files = {"Count.java": source("Count", MAIN + ' String f = "/cache/stop.txt";'), "Other.java": source("Other")}
    files |= dict.fromkeys(["stop.txt", "skip.txt", "diary.txt"], "")
    step = step_of(here, files, "Count.java", arguments=["-skip", "skip.txt"])
    assert (names(step.sources), names(step.files)) == (["Count.java"], ["skip.txt", "stop.txt"])


def test_a_class_that_only_a_property_names_is_compiled(here):
    files = {"j/A.java": source("A"), "j/p/ByYear.java": source("p.ByYear", "")}
    step = step_of(here, files, "j", properties={"mapreduce.job.partitioner.class": "p.ByYear"})
    assert names(step.sources) == ["A.java", "p/ByYear.java"]


def test_several_main_classes_are_listed_with_a_job_file_that_settles_it(here):
    hidden = '/* static void main(String[] a) */ String s = "static void main(String[] a) }";'
    files = {
        "j/a/One.java": source("a.One"),
        "j/b/Outer.java": source(
            "b.Outer", f"{hidden} static class Two {{ static public void main(String a[]) {{}} }}"
        ),
    }
    error = refusal(here, files, "j")
    assert error.message.splitlines()[1:] == ["  a.One", "  b.Outer$Two"]
    assert step_of(here, {}, "j", main="Two").main == "b.Outer$Two"
    assert refusal(here, {}, "j", main="a.Onne").advice == "Did you mean a.One?"
    assert step_of(here, {"j/job.toml": error.advice.partition("\n\n")[2]}, "j").main == "a.One"
    assert step_of(here, {}, "j", main="b.Outer.Two").main == "b.Outer$Two"


@pytest.mark.parametrize(
    ("manifest", "stated", "main"),
    [("", None, "x.Count"), ("x.Plain", None, "x.Plain"), ("x.Plain", "Count", "x.Count")],
)
def test_a_jar_beside_its_libraries(here, manifest, stated, main):
    classes = {"x/Count.class": DRIVER_CLASS, "x/Plain.class": b"", "org/apache/hadoop/Tool.class": DRIVER_CLASS}
    program = jar({**classes, "META-INF/MANIFEST.MF": f"Main-Class: {manifest}\n" if manifest else ""})
    library = jar({"json/Parser.class": b""})
    files = {
        "j/job.jar": program,
        "j/json.jar": library,
        "j/lib/csv.jar": library,
        "j/lib/hadoop-common-3.1.3.jar": library,
    }
    step = step_of(here, files, "j", main=stated)
    assert (step.jar.name, step.main, names(step.libraries), step.files) == (
        "job.jar",
        main,
        ["csv.jar", "json.jar"],
        (),
    )


def test_an_earlier_build_is_no_library(here):
    assert step_of(here, {"j/A.java": source("A"), "j/old.jar": jar({"A.class": b""})}, "j").libraries == ()


def test_maven_is_asked_only_for_libraries(here):
    parent = "<artifactId>course</artifactId><properties><v>2.10.1</v></properties><!-- 依赖 -->"
    files = {
        "pom.xml": ('<?xml version="1.0" encoding="GBK"?>' + pom("args4j:args4j:2.33", rest=parent)).encode("gbk"),
        "m/pom.xml": pom(
            "org.apache.hadoop:hadoop-client:3.3.6",
            "com.google.code.gson:gson:${v}",
            "org.mockito:mockito-core:5.0.0:test",
            "jdk.tools:jdk.tools:1.8:system",
            rest="<parent><artifactId>course</artifactId></parent><build><plugins/></build>",
        ),
        "m/src/main/java/A.java": source("A"),
    }
    with loaded(here, files, "m") as job:
        merged = ElementTree.fromstring(job.steps[0].pom.read_bytes())
    assert [each.text for each in merged.iterfind("dependencies/*/artifactId")] == ["args4j", "gson"]
    assert (merged.findtext("properties/v"), merged.find("parent"), merged.find("build")) == ("2.10.1", None, None)


def compiled_text(here, saved, **options):
    with loaded(here, {"A.java": saved}, "A.java", **options) as job:
        return job.steps[0].sources[0].path.read_bytes().decode()


def test_an_unused_import_needs_no_library(here):
    used, unused = "import org.json.Parser;\n", "import org.apache.kerby.config.Conf;"
    text = source("A", f"Parser p; {MAIN} // Conf")
    assert compiled_text(here, f"{used}{unused}\n{text}") == f"{used}\n{text}"


@pytest.mark.parametrize("encoding", ["gbk", "big5", "cp1252"])
def test_comments_in_any_encoding_compile(here, encoding):
    # In GBK and Big5, the second byte of these characters is a backslash, which would start a \\u escape.
    comment = {"gbk": "昞user 统计", "big5": "功user", "cp1252": "café"}[encoding]
    text = compiled_text(here, source("A", f"// {comment}\n{MAIN}").encode(encoding))
    assert text.isascii() and "\\" not in text and text.splitlines()[2] == MAIN


@pytest.mark.parametrize(
    ("word", "saved_as", "stated"),
    [("男", "gbk", "gbk"), ("女", "gbk", "gbk"), ("男", "utf-8", "gbk"), ("é", "utf-8", "gbk"), ("男", "utf-16", None)],
)
def test_a_string_is_never_garbled(here, word, saved_as, stated):
    text = source("A", f'String s = "{word}"; {MAIN}')
    assert compiled_text(here, text.encode(saved_as), encoding=stated) == text


@pytest.mark.parametrize("word", ["男", "女"])  # The bytes of the second are also UTF-8, for Ů.
def test_a_gbk_string_needs_the_encoding(here, word):
    error = refusal(here, {"A.java": source("A", f'String s = "{word}"; {MAIN}').encode("gbk")}, "A.java")
    assert error.message.startswith("A.java, line 2, has text that does not read as UTF-8")
    assert "--encoding" in error.advice


@pytest.mark.parametrize(
    ("code", "saved_as", "stated", "read_as"),
    [
        ("", "utf-8", "gbk", "utf-8"),
        ("", "gbk", "gbk", "utf-8"),
        ('String s = new String(v.getBytes(), 0, v.getLength(), "GBK");', "gbk", None, "gbk"),
        ('String s = new String(v.getBytes(), 0, v.getLength(), "GBK");', "gbk", "gbk", "gbk"),
    ],
)
def test_the_input_reaches_the_program_as_it_expects(here, code, saved_as, stated, read_as):
    files = {"A.java": source("A", code + MAIN), "in.txt": "标题\n男生\n".encode(saved_as)}
    with loaded(here, files, "A.java", encoding=stated, skip_lines=1) as job:
        assert job.input_files[0].path.read_bytes() == "男生\n".encode(read_as)


def test_a_sequence_file_is_input_for_a_program_that_reads_one(here):
    files = {"A.java": source("A", f"SequenceFileInputFormat f; {MAIN}"), "in.txt": b"SEQ\x06\0\xff"}
    with loaded(here, files, "A.java") as job:
        assert job.input_files[0].path.read_bytes() == b"SEQ\x06\0\xff"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('arguments = ["{inptu}"]', "`arguments` names 'inptu'"),
        ('input_at = { "stop.txt" = "/stop.txt" }', "`input_at` names 'stop.txt'"),
        ("input_at = 'D:\\in'", "no path with a drive letter"),
    ],
)
def test_keys_that_cannot_work_are_refused(here, keys, message):
    files = {"j/A.java": source("A"), "j/job.toml": f'[[step]]\njava = "A.java"\n{keys}'}
    assert message in refusal(here, files, "j").message


@pytest.mark.parametrize(
    ("body", "keys"),
    [
        (MAIN, 'input_at = "/in"'),
        ('public static void main(String[] args) { run("/in"); } // args', ""),
        ('public static void main(String a[]) { a = new String[] {"/in"}; run(a); }', ""),
    ],
)
def test_fixed_paths_are_refused_for_other_clusters(local_user, body, keys):
    local_user.write({"j/A.java": source("A", body), "j/job.toml": f'[[step]]\njava = "."\n{keys}', "in.txt": "a\n"})
    done = local_user.mrlab("run", "j", "in.txt", "--dry-run", status=2)
    assert done.stdout == "" and "in a --dry-run script" in done.stderr and "--on lab" in done.stderr
