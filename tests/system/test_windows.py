"""What only Windows does to mrlab: its shells, its console, and its lack of Unix programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.windows

# This program has a console to itself. It starts mrlab there, and sends the event once the file `up` exists.
SENDS_EVENT = """
import ctypes, os, subprocess, sys, time

event, kernel = int(sys.argv[1]), ctypes.WinDLL("kernel32")
# In a virtual environment, sys.executable only starts the process that matters.
mrlab = "import os, pathlib, mrlab.cli; pathlib.Path('pid').write_text(str(os.getpid())); mrlab.cli.main()"
process = subprocess.Popen([sys.executable, "-c", mrlab, *sys.argv[2:]])
while not os.path.exists("up") and process.poll() is None:
    time.sleep(0.05)
# Windows delivers a console's event by starting a thread in this function.
routine = ctypes.cast(ctypes.WinDLL("kernelbase").CtrlRoutine, ctypes.c_void_p)
kernel.OpenProcess.restype = kernel.CreateRemoteThread.restype = ctypes.c_void_p
handle = ctypes.c_void_p(kernel.OpenProcess(0x1FFFFF, False, int(open("pid").read())))
thread = kernel.CreateRemoteThread(handle, None, 0, routine, ctypes.c_void_p(event), 0, None)
assert thread
if event == 2:
    # When a window closes, the process is ended as soon as its handler returns.
    kernel.WaitForSingleObject(ctypes.c_void_p(thread), -1)
    kernel.TerminateProcess(handle, 1)
process.wait()
"""
# This program stands in for Windows PowerShell, under that name. It reads mrlab's output from a pipe of its own.
READS_OUTPUT = """
import ctypes, os, subprocess, sys

del os.environ["PYTHONHOME"]
ctypes.WinDLL("kernel32").SetConsoleOutputCP(int(sys.argv[1]))
sys.stdout.buffer.write(subprocess.run(sys.argv[2:], stdout=subprocess.PIPE, stderr=sys.stderr).stdout)
"""


@pytest.fixture
def bare_windows():
    """A PATH with Windows's own programs alone, and so without Git's."""
    return str(Path(os.environ["SYSTEMROOT"], "System32"))


def test_wildcards_and_file_addresses_name_input(local_user):
    local_user.write({"数 据/a.txt": "x y\n", "数 据/b [1].txt": "x\n", "数 据/c.log": "z\n"})
    address = "file:///" + (local_user.folder / "数 据").as_posix()

    assert local_user.mrlab("run", "wordcount", "数 据\\*.txt").stdout == "x\t2\ny\t1\n"
    inputs = ["-input", "数 据\\*.log", "-input", f"{address}/a.txt", "-input", "数 据\\b \\[1].txt"]
    local_user.mrlab("streaming", *inputs, "-output", f"{address}/out", "-mapper", "cat")
    assert (local_user.folder / "数 据/out/part-00000").read_bytes() == b"x\t\nx y\t\nz\t\n"


@pytest.mark.parametrize(("command", "name"), [("wc -l", "wc"), ("sort -r", "sort"), ("./count.sh", "bash")])
def test_a_unix_program_is_named_as_one(command, name, local_user, bare_windows):
    local_user.write({"in.txt": "a\n", "count.sh": "#!/usr/bin/env bash\nwc -l\n"})
    words = ["streaming", "-files", "count.sh", "-input", "in.txt", "-output", "out", "-mapper", command]

    said = local_user.mrlab(*words, status=1, PATH=bare_windows).stderr

    assert f"The mapper needs the Unix program {name}, which Windows does not have." in said
    assert "--on lab" in said


def test_an_empty_argument_and_an_mrjob_filter_need_no_sh(local_user, bare_windows):
    script = """
        from mrjob.job import MRJob

        class Job(MRJob):
            def configure_args(self):
                super().configure_args()
                self.add_passthru_arg("--mark", default="?")

            def mapper_pre_filter(self):
                return "python3 -c 'import sys; print(sys.stdin.read().upper(), end=str())'"

            def mapper(self, _, line):
                yield line, self.options.mark

        if __name__ == "__main__":
            Job.run()
    """
    local_user.write({"job.py": script, "in.txt": "a\n"})
    assert local_user.mrlab("run", "job.py", "in.txt", "--", "--mark", "", PATH=bare_windows).stdout == '"A"\t""\n'


def test_a_failure_in_files_from_notepad_shows_the_line_and_the_record(local_user):
    mapper = "# 成绩\r\nimport sys\r\nfor line in sys.stdin:\r\n    print('总分', int(line.split()[1]))\r\n"
    local_user.write(
        {"作 业/mapper.py": mapper.encode("gbk"), "成绩.txt": "张三 90\r\n李四 缺考\r\n".encode("utf-8-sig")}
    )

    failure = local_user.failure("run", ".\\作 业\\", "成绩.txt")

    assert failure["Where"] == "作 业/mapper.py, line 4"
    assert (failure["Input"], failure["Record"]) == ("成绩.txt, line 2", "'李四 缺考'")


@pytest.mark.parametrize("event", [1, 2], ids=["Ctrl-Break", "closing the window"])
def test_a_console_event_cleans_up_as_ctrl_c_does(event, local_user, tmp_path):
    # Windows cannot remove the task's folder while the task lives and holds this file.
    mapper = f"import time\nheld = open('held', 'w')\nopen({str(local_user.folder / 'up')!r}, 'w')\ntime.sleep(600)"
    local_user.write({"job/mapper.py": mapper, "in.txt": "a"})
    (scratch := tmp_path / "tmp").mkdir()

    done = subprocess.run(
        [sys.executable, "-c", SENDS_EVENT, str(event), "run", "./job", "in.txt", "-D", "mapreduce.job.maps=1"],
        cwd=local_user.folder,
        env=os.environ | local_user.environment | {"TMPDIR": str(scratch)},
        capture_output=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
        timeout=240,
    )

    assert (local_user.folder / "up").exists() and b"Traceback" not in done.stderr, done.stderr.decode()
    assert list(scratch.iterdir()) == []


@pytest.fixture
def in_powershell(local_user, tmp_path):
    stand_in = shutil.copyfile(Path(sys.base_prefix, "python.exe"), tmp_path / "powershell.exe")
    path = os.pathsep.join([sys.base_prefix, os.environ["PATH"]])
    local_user.write({"in.txt": "世界\n"})

    def run(code_page, *words):
        return subprocess.run(
            [stand_in, "-c", READS_OUTPUT, str(code_page), sys.executable, "-m", "mrlab", *words],
            cwd=local_user.folder,
            env=os.environ | local_user.environment | {"PYTHONHOME": sys.base_prefix, "PATH": path, "MRLAB_SHELL": ""},
            capture_output=True,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )

    return run


def test_windows_powershell_gets_the_result_in_the_encoding_that_it_reads(in_powershell):
    assert in_powershell(936, "run", "wordcount", "in.txt").stdout == "世界\t1\n".encode("gbk")
    assert b"reads a program's output as cp437" in in_powershell(437, "run", "wordcount", "in.txt").stderr


def test_the_shell_is_found_among_mrlabs_parents(in_powershell):
    assert in_powershell(936, "new", "my job").stdout.strip() == b"mrlab run './my job'"


def test_windows_powershell_is_told_how_to_save_a_script(in_powershell):
    said = in_powershell(936, "run", "wordcount", "--dry-run").stderr
    assert b"cmd /c --% call mrlab run wordcount --dry-run > job.sh" in said
