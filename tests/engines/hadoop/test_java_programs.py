"""Programs in the styles of courses and books run unedited. Each run proves several things, as each takes seconds."""

import io
import re
import secrets
import zipfile
from pathlib import Path

import pytest
from support.cluster import names_in, read_file, write_file
from support.java_jobs import build_jar, word_count

pytestmark = pytest.mark.cluster
PROGRAMS = Path(__file__).with_name("java_programs")
WORDS = "a b a\nc a b\n"


def copy_program(user, name, **replacements):
    for path in (PROGRAMS / name).rglob("*.*"):
        text = path.read_text(encoding="utf-8")
        for old, new in replacements.items():
            text = text.replace(old, new)
        user.write({f"job/{path.relative_to(PROGRAMS / name).as_posix()}": text})
    user.write({"in.txt": WORDS})


def save_the_printed_job_file(user, stderr):
    found = re.search(r"Save this as job.job\.toml:\n\n((?:.+\n|\n(?=\[))+)", stderr)
    assert found, stderr
    user.write({"job/job.toml": found[1]})
    return found[1]


def test_jobs_in_a_row_with_fixed_paths_leave_the_users_files_alone(lab_user, lab):
    top = f"/{secrets.token_hex(4)}"
    copy_program(lab_user, "fixed_paths", **{"/TOP": top})
    own_files = [f"{top}/{name}" for name in ("words.txt", "counts/mine", "result/mine")]
    for path in own_files:
        write_file(lab, path, "mine")

    refused = lab_user.mrlab("run", "job", "in.txt", status=2)
    assert "Track it" not in refused.stderr
    keys = save_the_printed_job_file(lab_user, refused.stderr)
    assert keys.endswith(f'input_at = "{top}/words.txt"\noutput_at = "{top}/result"\n')

    done = lab_user.mrlab("run", "job", "in.txt")
    assert done.stdout == "3\ta\n2\tb\n1\tc\n"
    assert "driver | 完成: 3 words" in done.stderr
    assert "Compiling" not in done.stderr
    assert [read_file(lab, path) for path in own_files] == ["mine"] * 3
    # The next run therefore meets nothing of this one.
    assert [names_in(lab, f"{top}/{name}") for name in ("counts", "result")] == [["mine"], ["mine"]]


def test_a_maven_project_for_hadoop_3_with_a_library_and_its_own_flags(lab_user):
    copy_program(lab_user, "maven")
    mapper = lab_user.folder / "job/src/main/java/course/json/CityMapper.java"
    mapper.write_bytes(mapper.read_text(encoding="utf-8").encode("gbk"))
    lab_user.write({"in.txt": '{"city": "北京"}\n{"city": "Oslo"}\n{"city": "北京"}\n'})

    assert "line 14" in lab_user.mrlab("run", "job", "in.txt", status=2).stderr
    refused = lab_user.mrlab("run", "job", "in.txt", "--encoding", "gbk", status=2)
    assert "with Maven" in refused.stderr
    keys = save_the_printed_job_file(lab_user, refused.stderr)
    assert 'arguments = ["-input", "{input}", "-output", "{output}"]' in keys

    done = lab_user.mrlab("run", "job", "in.txt", "--encoding", "gbk")
    assert done.stdout == "Oslo市\t1\n北京市\t2\n"
    assert "with Maven" not in done.stderr


def test_side_files_named_outputs_and_debug_output(lab_user, lab):
    top = f"/{secrets.token_hex(4)}"
    copy_program(lab_user, "side_files", **{"/TOP": top})
    write_file(lab, f"{top}/more.txt", "b,banana\n")
    lab_user.write({"job/names.txt": "a,苹果\n", "job/notes.txt": "c,unrelated\n"})

    done = lab_user.mrlab("run", "job", "in.txt", "--output", "out")

    assert done.stdout == "banana\tTally(count=2)\n苹果\tTally(count=3)\n" + "c\t1\n"
    assert re.findall(r"== (.*) ==", done.stderr) == ["often", "rare-words"]
    assert f"HDFS has no {top}/names.txt, so the program read the shipped names.txt" in done.stderr
    assert f"the program read this in HDFS: {top}/more.txt." in done.stderr
    assert "map task 0 | I know 苹果" in done.stderr
    assert "I know 苹果" in lab_user.mrlab("logs").stdout
    assert (lab_user.folder / "out/often-r-00000").read_bytes().startswith(b"SEQ")
    assert (lab_user.folder / "out/rare-words-r-00000.deflate").exists()


def test_a_driver_that_runs_no_job_or_names_a_windows_drive(lab_user):
    first = 'if (args.length == 3) { System.out.println("ready"); return; }\nargs[0] = "D:\\\\data\\\\in";'
    lab_user.write({"Count.java": word_count(first=first), "in.txt": WORDS})

    idle = lab_user.failure("run", "Count.java", "in.txt", "--", "idle")
    assert idle["Cause"] == "Count ended, and ran no job."
    assert "ready" in idle["screen"]

    on_a_drive = lab_user.failure("run", "Count.java", "in.txt")
    assert on_a_drive["Cause"].startswith("The program names D:\\data\\in, and the job runs on Linux")
    assert on_a_drive["Where"] == "Count.java, line 36"


def test_a_lone_jar_for_a_newer_java_whose_class_hadoop_has_too(lab_user, lab):
    """Handouts keep WordCount in the package of Hadoop's own, which must not run in its place."""
    text = "package org.apache.hadoop.examples;" + word_count("WordCount", for_each_word='word += "!";')
    newer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(build_jar(lab, {"WordCount.java": text}))) as jar,
        zipfile.ZipFile(newer, "w") as copy,
    ):
        for name in jar.namelist():
            copy.writestr(name, jar.read(name).replace(b"\xca\xfe\xba\xbe\0\0\0\x3d", b"\xca\xfe\xba\xbe\0\0\0\x41"))
    lab_user.write({"wc.jar": newer.getvalue(), "in.txt": WORDS})

    done = lab_user.mrlab("run", "wc.jar", "in.txt")

    assert done.stdout == "a!\t3\nb!\t2\nc!\t1\n"
    assert "compiled for Java 21" in done.stderr


@pytest.mark.parametrize("way", [pytest.param("hadoop", marks=pytest.mark.slow), "script"])
def test_a_library_a_side_file_and_a_sequence_file_on_another_cluster(request, lab, way):
    user = request.getfixturevalue(f"{way}_user")
    first = """
        conf.set("mark", Marks.twice(FileSystem.get(conf).open(new Path(args[2])).readLine()));
        conf.set("mapreduce.job.outputformat.class", SequenceFileOutputFormat.class.getName());
    """
    library = "public class Marks { public static String twice(String text) { return text + text; } }"
    user.write(
        {
            "job/Count.java": word_count(
                first=first, for_each_word='word += Marks.twice(out.getConfiguration().get("mark"));'
            ),
            "job/lib/marks.jar": build_jar(lab, {"Marks.java": library}),
            "job/mark.txt": "!\n",
            "job/job.toml": '[[step]]\njava = "."\narguments = ["{input}", "{output}", "{mark.txt}"]',
            "in.txt": "a b a\n",
        }
    )
    assert user.mrlab("run", "job", "in.txt").stdout == "a!!!!\t2\nb!!!!\t1\n"


@pytest.mark.slow
def test_another_cluster_does_not_pass_other_data_off_as_the_result(hadoop_user, lab):
    other = lab.put(f"/{secrets.token_hex(4)}/other.txt", "x\n")
    hadoop_user.write({"Count.java": word_count(first=f'args[0] = "{other}";'), "in.txt": WORDS})
    done = hadoop_user.mrlab("run", "Count.java", "in.txt", status=1)
    assert done.stdout == ""
    assert f"Count read {other.removeprefix('hdfs://')}, and not the input that you named." in done.stderr
