"""Installed packages follow everything on this machine that requirements.txt names."""

import pytest
from support.packages import WHEEL, project, wheel

import mrlab

MAPPER = "import answer, sys\nfor _ in sys.stdin: print(answer.VALUE)"


def test_two_wheels_of_one_name_are_told_apart(user):
    for name in ("one", "two"):
        files = {"requirements.txt": f"../lib/{WHEEL}", "mapper.py": MAPPER}
        user.write({f"{name}/lib/{WHEEL}": wheel(name), **{f"{name}/job/{file}": text for file, text in files.items()}})
    user.write({"in.txt": "x"})
    assert [user.mrlab("run", f"{name}/job", "in.txt").stdout for name in ("one", "two")] == ["one\t\n", "two\t\n"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"requirements.txt": f"{WHEEL} ; python_version > '3'  # ours\r\n".encode("utf-16")}, "job"),
        ({"requirements.txt": "-r more/a.txt", "more/a.txt": "-r b.txt", "more/b.txt": f"./w/{WHEEL}"}, "job/w"),
        ({"requirements.txt": "-c c.txt\nanswer", "c.txt": "--no-index\n--find-links=../wheels"}, "wheels"),
        ({"requirements.txt": f"answer @ file://${{HOME}}/my%20wheels/{WHEEL}"}, "my wheels"),
        ({"requirements.txt": "-e ./own", **{f"own/{k}": v for k, v in project("").items()}}, "job/own/made"),
    ],
    ids=["wheel", "nested-lists", "find-links", "address", "folder"],
)
def test_a_change_to_a_local_package_is_installed(here, notes, files, place):
    here.write({"in.txt": "x", "job/mapper.py": MAPPER, **{f"job/{name}": text for name, text in files.items()}})
    for value in ("old", "new"):
        here.write({f"{place}/{WHEEL}": wheel(value)})
        assert mrlab.run("job", "in.txt").lines == [f"{value}\t"]
    mrlab.run("job", "in.txt", watcher=notes)
    assert "Installing" not in notes
    assert not list(here.folder.rglob("built-here"))


def test_a_list_that_includes_itself_is_named(here):
    here.write({"in.txt": "x", "job/mapper.py": MAPPER, "job/requirements.txt": "-r ./requirements.txt"})
    with pytest.raises(mrlab.MrlabError, match="includes itself"):
        mrlab.run("job", "in.txt")


def test_an_mrjob_script_may_import_a_required_package_at_its_top(here):
    script = """
        import answer
        from mrjob.job import MRJob
        class Job(MRJob):
            def mapper(self, _, line):
                yield answer.VALUE, 1
        Job.run()
    """
    here.write({"job/job.py": script, "job/requirements.txt": WHEEL, f"job/{WHEEL}": wheel("yes"), "in.txt": "x"})
    assert mrlab.run("job", "in.txt").lines == ['"yes"\t1']
