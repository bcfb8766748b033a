"""A job that is sent to the lab runs none of its code on this machine."""

import pytest
from support.packages import project

SCRIPT = """
import answer
from mrjob.job import MRJob
class Job(MRJob):
    def mapper(self, _, line):
        yield answer.VALUE, 1
Job.run()
"""


@pytest.mark.cluster
def test_neither_an_mrjob_script_nor_a_packages_build_runs_here(lab_user, tmp_path):
    ran_here = tmp_path / "ran-here"
    trace = f"import os\nif os.path.isdir({str(tmp_path)!r}): open({str(ran_here)!r}, 'w').close()\n"
    lab_user.write({"job/job.py": trace + SCRIPT, "job/requirements.txt": "./own", "in.txt": "x"})
    lab_user.write({f"job/own/{name}": content for name, content in project("built", trace).items()})
    assert "--step-num=0 --mapper" in lab_user.mrlab("run", "job", "in.txt", "--on", "lab", "--dry-run").stdout
    assert lab_user.mrlab("run", "job", "in.txt").stdout == '"built"\t1\n'

    lab_user.write({"job/job.py": trace + "import mrjob\n1 / 0" + SCRIPT})
    assert lab_user.failure("run", "job", "in.txt")["Where"] == "job/job.py, line 4"
    assert not ran_here.exists()
    lab_user.failure("run", "job", "in.txt", "--on", "local")
    assert ran_here.exists()
