"""A driver gets exactly its own arguments, and everything else through its configuration."""

import secrets
import zipfile

import pytest
from support.java_jobs import assert_a_driver_gets_its_settings, build_jar, word_count

from mrlab.engines.java.driver import settings_xml
from mrlab.engines.java.jars import manifest_main
from mrlab.model.errors import UsageError

cluster = pytest.mark.cluster


@cluster
@pytest.mark.parametrize("way", ["lab", "script"])
def test_a_driver_with_no_toolrunner_gets_its_settings_and_files(request, lab, way):
    """test_on_hadoop.py has the third way, on Hadoop's default settings."""
    assert_a_driver_gets_its_settings(request.getfixturevalue(f"{way}_user"), lab)


@cluster
def test_a_jar_with_a_main_class_leaves_its_input_alone(lab_user, lab):
    jar = build_jar(lab, {"Count.java": word_count()}, "Count")
    lab_user.write({"job/c.jar": jar, "job/job.toml": '[[step]]\njava = "c.jar"\nmain = "Count"'})
    data = lab.put(f"/{secrets.token_hex(4)}/in.txt", "a b a\nc a b\n")

    assert lab_user.mrlab("run", "job", data.rpartition("/")[0]).stdout == "a\t3\nb\t2\nc\t1\n"
    assert lab.read(data) == "a b a\nc a b\n"


@cluster
def test_settings_reach_a_toolrunner_driver_where_hadoop_env_overwrites_the_class_path(hadoop_user):
    first = """
        args = new GenericOptionsParser(conf, args).getRemainingArgs();
        System.out.println(args.length + " arguments, greeting " + conf.get("my.greeting"));
        System.exit(1);
    """
    job = '[[step]]\njava = "Count.java"\nmain = "Count"'
    hadoop_user.write({"job/Count.java": word_count(first=first), "job/job.toml": job, "in.txt": "a\n"})
    conf = hadoop_user.conf_with("echo 'export HADOOP_CLASSPATH=/opt/java/lib/tools.jar' >>hadoop-env.sh")

    done = hadoop_user.mrlab("run", "job", "in.txt", "-D", "my.greeting=hello", status=1, HADOOP_CONF_DIR=conf)

    assert "2 arguments, greeting hello" in done.stderr


@pytest.mark.parametrize(
    ("manifest", "main"),
    [
        (None, None),
        (b"Manifest-Version: 1.0\r\n\r\n", None),
        (b"Manifest-Version: 1.0\r\nMain-Class: Count\r\n\r\n", "Count"),
        (b"main-class: edu/course/Count\n", "edu.course.Count"),
        (
            b"Main-Class: edu.course.a.very.lo\r\n ng.name.Co\r\n unt\r\nOther: x\r\n",
            "edu.course.a.very.long.name.Count",
        ),
        (b"Main-Class: \xe8\xae\r\n \xa1\r\n", "计"),
        (b"X-Main-Class: A\n\nName: b/\nMain-Class: B\n", None),
    ],
)
def test_the_main_class_is_read_as_java_reads_it(tmp_path, manifest, main):
    with zipfile.ZipFile(tmp_path / "job.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF" if manifest else "Count.class", manifest or b"")
    assert manifest_main(tmp_path / "job.jar") == main


def test_a_jar_that_is_no_archive_is_named(tmp_path):
    (tmp_path / "job.jar").write_text("<html>Not found</html>")
    with pytest.raises(UsageError, match=r"job\.jar cannot be read as a jar"):
        manifest_main(tmp_path / "job.jar")


def test_a_value_that_hadoop_cannot_store_is_refused_by_its_name():
    with pytest.raises(UsageError, match=r"'my\.separator' holds a character"):
        settings_xml({"my.separator": "\x01"})
