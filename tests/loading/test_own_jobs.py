"""Jobs as people write and save them."""

import pytest
from support.packages import WHEEL, wheel
from support.platforms import has_unix_task
from support.user import SUM_REDUCER, WORD_MAPPER

BOM = b"\xef\xbb\xbf"


def test_a_job_saved_on_windows_in_a_chinese_folder(user):
    mapper = """#!C:\\Python\\python.exe
import sys
import helper
from parts import tags
skipped = open("停用 词,表.txt").read().split()
for line in sys.stdin:
    for word in helper.words(line):
        if word not in skipped:
            print(tags.TAG + word, 1, sep="\\t")
"""
    # HDFS allows no colon in a name, so a run on a cluster refuses one.
    name = "甲 50%+a,b;c:d.txt" if user.environment["MRLAB_ON"] == "local" else "甲 50%+a,b;c.txt"
    user.write(
        {
            "我的 作业/mapper.py": BOM + mapper.replace("\n", "\r\n").encode(),
            "我的 作业/combiner.py": SUM_REDUCER.encode("utf-16"),
            "我的 作业/reducer.py": "#!/opt/none/python" + SUM_REDUCER,
            "我的 作业/helper.py": "def words(line): return line.split()",
            "我的 作业/parts/tags.py": "TAG = '词'",
            "我的 作业/停用 词,表.txt": "的",
            f"输入 [1]/{name}": "北京 的 上海\n",
            "输入 [1]/乙.txt": "北京\n",
        }
    )
    done = user.mrlab("run", "我的 作业", "输入 [1]", "--output", "结果 1", LC_ALL="C", PYTHONIOENCODING="ascii")
    assert done.stdout == "词上海\t1\n词北京\t2\n"
    assert (user.folder / "结果 1/part-00000").read_text(encoding="utf-8") == done.stdout


def test_only_the_jobs_own_files_are_shipped(user):
    names = ".secret env old in.txt data/.hidden __pycache__ data/side.txt"
    user.write(
        {
            "job/mapper.py": f"import os, sys\nsys.stdin.read()\nprint(*filter(os.path.exists, {names.split()}))",
            "job/.secret": "x",
            "job/env/pyvenv.cfg": "",
            "job/old/_SUCCESS": "",
            "job/__pycache__/x.pyc": "",
            "job/data/.hidden": "",
            "job/data/side.txt": "x",
            "job/in.txt": "x\n",
        }
    )
    assert user.mrlab("run", "job", "job/in.txt", "-D", "mapred.map.tasks=1").stdout == "data/side.txt\t\n"


@has_unix_task
def test_steps_side_output_shell_scripts_and_arguments(user):
    user.write(
        {
            "job/job.toml": """
                input = ["in.txt"]
                files = ["../common/scale.py"]
                [[step]]
                mapper = "total"
                reducer = "sum.py"
                side_output = "total.txt"
                [[step]]
                mapper = "share it.py"
                reducer = "sh/copy.sh"
                properties = { mapreduce.job.maps = 1 }
            """,
            "job/total": b"#!/opt/homebrew/bin/bash\r\nwhile read -r _ n; do printf 'all\\t%s\\n' $n; done\r\n",
            "job/sum.py": SUM_REDUCER,
            "job/share it.py": """
                import sys, scale
                total = int(open("total.txt").read().split()[1])
                for name, n in map(str.split, sys.stdin):
                    print(name, f"{int(n) * scale.WHOLE // total}{sys.argv[1]}", sep="\\t")
            """,
            "job/sh/copy.sh": BOM + b"cat\r\n",
            "common/scale.py": "WHOLE = 100",
            "job/in.txt": "b 3\na 1\n",
        }
    )
    assert user.mrlab("run", "job", "--", " per cent").stdout == "a\t25 per cent\nb\t75 per cent\n"


def test_a_required_package_is_installed_once(user):
    user.write({"job/requirements.txt": f"./{WHEEL}\n", f"job/{WHEEL}": wheel("LOUD"), "in.txt": "quiet\n"})
    user.write({"job/mapper.py": "import answer, sys\nfor line in sys.stdin: print(answer.VALUE)"})
    first, second = (user.mrlab("run", "job", "in.txt") for _ in range(2))
    assert first.stdout == second.stdout == "LOUD\t\n"
    assert "Installing requirements.txt" in first.stderr
    assert "Installing" not in second.stderr


def test_a_requirement_that_cannot_be_installed_is_named(local_user):
    local_user.write({"job/requirements.txt": "./absent.whl\n", "job/mapper.py": WORD_MAPPER, "in.txt": "a\n"})
    assert "absent.whl" in local_user.mrlab("run", "job", "in.txt", status=1).stderr


def test_debug_prints_and_counters_are_shown_and_kept(user):
    user.write(
        {
            "job/mapper.py": """
                import sys
                for line in sys.stdin:
                    print("saw \\x1b[2J", line.strip(), file=sys.stderr)
                    print("reporter:counter:Lines,seen,1", file=sys.stderr)
            """,
            "in.txt": "".join(f"line{number}\n" for number in range(30)),
        }
    )
    run = user.mrlab("run", "job", "in.txt")
    assert "counter Lines / seen: 30" in run.stderr
    assert "saw \\x1b[2J line" in run.stderr
    assert "`mrlab logs`" in run.stderr
    logged = [line for line in user.mrlab("logs").stdout.splitlines() if not line.startswith("== ")]
    assert sorted(logged) == sorted(f"saw \\x1b[2J line{number}" for number in range(30))


@pytest.mark.parametrize("kind", ["streaming", "mrjob"])
def test_a_new_job_gives_its_expected_output(local_user, kind):
    program, *words = local_user.mrlab("new", "mine", "--kind", kind).stdout.split()
    assert program == "mrlab"
    assert local_user.mrlab(*words).stdout == (local_user.folder / "mine/expected.txt").read_text()
    assert "not empty" in local_user.mrlab("new", "mine", status=2).stderr


def test_a_bundled_name_is_not_taken_over_by_a_folder(local_user):
    local_user.write({"wordcount/mapper.py": "print('mine')", "in.txt": "a"})
    bundled = local_user.mrlab("run", "wordcount", "in.txt")
    assert bundled.stdout == "a\t1\n"
    assert "./wordcount" in bundled.stderr
    assert local_user.mrlab("run", "./wordcount", "in.txt").stdout == "mine\t\n"


def test_list_shows_jobs_alone(local_user):
    names = [line.split()[0] for line in local_user.mrlab("list").stdout.splitlines()]
    assert {"wordcount", "wordcount-java"} <= set(names)
    assert not [name for name in names if name.startswith("_")]
