"""run/mrlab in a fresh clone."""

import os
import re
import shlex
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.cluster import CHECKOUT, SAMPLE_COUNTS, copy_checkout, finish, path_with, pins, run, start
from support.platforms import BOUND_BY_MODES, SCRIPTS, dead_proxy, needs_git

LAUNCHER = "run/mrlab.cmd" if os.name == "nt" else "run/mrlab"
PYTHON = f".venv/{SCRIPTS}/python"
for_bash = pytest.mark.unix("this is run/mrlab's own work")
LOCAL = {"MRLAB_ON": "local", "PYTHONDONTWRITEBYTECODE": ""}


@pytest.fixture(scope="module")
def first_runs(tmp_path_factory):
    clone = copy_checkout(tmp_path_factory.mktemp("launcher") / "my 实验")
    words = [clone / LAUNCHER, "run", "wordcount"] if os.name == "nt" else [clone / "run/wordcount.sh"]
    processes = [start(*words, variables=LOCAL, cwd=clone.parent) for _ in range(2)]
    return clone, [finish(process) for process in processes]


@pytest.fixture
def clone(first_runs):
    return first_runs[0]


@pytest.fixture
def empty_mirror():
    """A package index that has nothing, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/simple", asked
        server.shutdown()


def test_two_first_runs_set_up_once_and_print_only_the_result(first_runs):
    _, runs = first_runs

    assert [done.stdout for done in runs] == [SAMPLE_COUNTS] * 2, runs
    assert sum("Setting up" in done.stderr for done in runs) == 1


def test_it_installs_the_pinned_versions(clone):
    installed = run(clone / PYTHON, "-m", "pip", "freeze", "--exclude-editable").stdout

    assert "mrjob==0.7.4" in installed
    assert set(installed.lower().replace("_", "-").split()) <= pins()


def test_a_changed_pin_is_installed(clone, tmp_path):
    copy = shutil.copytree(clone, tmp_path / "copy", symlinks=True)
    stamp = copy / ".venv/installed.toml"
    stamp.write_bytes(stamp.read_bytes().replace(clone.as_posix().encode(), copy.as_posix().encode()))
    constraints = copy / "constraints.txt"
    constraints.write_text(re.sub(r"python-dotenv==\S+", "python-dotenv==1.0.1", constraints.read_text()))

    run(copy / LAUNCHER, "--version")

    assert "python-dotenv==1.0.1" in run(copy / PYTHON, "-m", "pip", "freeze").stdout


@for_bash
def test_a_warm_start_needs_no_other_command(clone, tmp_path):
    done = run(clone / "run/mrlab", "--version", variables={"PATH": path_with(tmp_path / "bin", "bash")})

    assert done.stdout.startswith("mrlab ")
    assert done.stderr == ""


@for_bash
def test_it_works_through_a_link_and_from_its_own_folder(clone, tmp_path):
    (tmp_path / "link").symlink_to(os.path.relpath(clone / "run/mrlab", tmp_path))

    assert run("./link", "--version", cwd=tmp_path).stderr == ""
    assert run("bash", "mrlab", "--version", cwd=clone / "run").stderr == ""


@for_bash
@pytest.mark.parametrize(("command", "switches"), [("shell", "1 *"), ("run", " ")])
def test_git_bash_is_told_to_keep_the_paths_of_a_command_for_the_lab(command, switches, clone, tmp_path):
    copy = shutil.copytree(clone, tmp_path / "copy", symlinks=True)
    run(copy / LAUNCHER, "--version")
    stand_in = '#!/bin/sh\necho "$MSYS_NO_PATHCONV $MSYS2_ARG_CONV_EXCL"\necho "$MSYS2_ENV_CONV_EXCL"\n'
    (copy / ".venv/bin/mrlab").write_text(stand_in)

    done = run(copy / LAUNCHER, command, variables={"MSYS2_ENV_CONV_EXCL": "MINE"})

    assert done.stdout.splitlines() == [switches, "MRLAB_COMMAND;MINE"]


def test_the_users_files_do_not_shadow_libraries(clone, tmp_path):
    (tmp_path / "typer.py").write_text("raise SystemExit(9)")

    assert "wordcount" in run(clone / LAUNCHER, "list", cwd=tmp_path).stdout


@for_bash
def test_a_hint_can_be_pasted(clone, tmp_path):
    said = run(clone / "run/mrlab", "new", "my job", cwd=tmp_path).stderr

    hint = said.split("`")[1]
    pasted = shlex.split(run("bash", "-c", f"printf \"'%s' \" {hint}").stdout)
    assert pasted == [str(clone / "run/mrlab"), "check", "./my job"]


def test_a_changed_pyproject_installs_again_from_the_mirror_in_dot_env(clone, empty_mirror, tmp_path):
    url, asked = empty_mirror
    copy = shutil.copytree(clone, tmp_path / "copy", symlinks=True)
    stamp = copy / ".venv/installed.toml"
    stamp.write_bytes(stamp.read_bytes().replace(clone.as_posix().encode(), copy.as_posix().encode()))
    assert run(copy / LAUNCHER, "--version").stderr == ""
    (copy / ".env").write_bytes(f'\ufeffMRLAB_PIP_MIRROR="{url}"\r\n#MRLAB_PIP_MIRROR=unused\r\n'.encode())
    with (copy / "pyproject.toml").open("a") as file:
        file.write("# changed\n")

    failed = run(copy / LAUNCHER, "--version", variables={"PIP_FIND_LINKS": ""}, status=1)

    assert "/simple/hatchling/" in asked
    assert "set MRLAB_PIP_MIRROR" in failed.stderr
    assert not stamp.exists()


def test_a_dead_proxy_is_named_without_its_password(clone, tmp_path):
    copy = shutil.copytree(clone, tmp_path / "copy", symlinks=True)
    with dead_proxy() as variables:
        said = run(copy / LAUNCHER, "--version", variables=variables, status=1).stderr

    assert re.search(r"The proxy http://127.0.0.1:\d+ does not answer.\nIt is set in .*HTTPS_PROXY", said), said
    assert "secret" not in said


@pytest.mark.unix("a folder on Windows has no read-only mode")
def test_a_read_only_checkout_is_named(tmp_path):
    clone = copy_checkout(tmp_path / "clone")
    clone.chmod(0o555)

    said = run(*BOUND_BY_MODES, clone / LAUNCHER, "list", status=1).stderr

    assert f"since {clone} is read-only." in said


def test_it_installs_and_gives_the_same_answer_where_arrow_has_no_wheel(clone, tmp_path):
    copy = shutil.copytree(clone, tmp_path / "copy", symlinks=True)
    run(copy / PYTHON, "-m", "pip", "uninstall", "--yes", "pyarrow")
    constraints = copy / "constraints.txt"
    constraints.write_text(re.sub(r"pyarrow==\S+", "pyarrow==999", constraints.read_text()))
    (tmp_path / "in.txt").write_text("".join(f"{number * 7 % 1000}\t{number}\n" for number in range(60_000)))

    def shuffled(checkout):
        words = ["-input", "in.txt", "-output", f"{checkout.name}.out", "-mapper", "cat", "-numReduceTasks", "2"]
        said = run(checkout / LAUNCHER, "streaming", *words, variables=LOCAL, cwd=tmp_path).stderr
        return said, [part.read_bytes() for part in sorted(tmp_path.glob(f"{checkout.name}.out/part-*"))]

    said, parts = shuffled(copy)

    assert "Trying again without Arrow" in said
    assert b"".join(parts).count(b"\n") == 60_000
    assert parts == shuffled(clone)[1]


def test_a_copied_clone_runs_its_own_code(clone, tmp_path):
    copy = shutil.copytree(clone, tmp_path / "copy", symlinks=True)
    (copy / "jobs/wordcount").rename(copy / "jobs/only-in-the-copy")

    assert "only-in-the-copy" in run(copy / LAUNCHER, "list").stdout
    assert "only-in-the-copy" not in run(clone / LAUNCHER, "list").stdout


@for_bash
def test_with_neither_python_nor_docker_it_says_what_to_install(tmp_path):
    clone = copy_checkout(tmp_path / "clone")

    failed = run(clone / "run/mrlab", "list", variables={"PATH": path_with(tmp_path / "bin", "bash")}, status=1)

    assert "needs Python or Docker" in failed.stderr


@needs_git
def test_a_windows_checkout_gets_the_right_line_ends(tmp_path):
    source = copy_checkout(tmp_path / "source")
    shutil.copy(CHECKOUT / ".gitattributes", source)
    run("git", "init", "--quiet", cwd=source)
    run("git", "add", ".", cwd=source)

    run("git", "-c", "core.autocrlf=true", "checkout-index", "--all", f"--prefix={tmp_path}/windows/", cwd=source)

    windows = tmp_path / "windows"
    files = (file.relative_to(windows) for file in windows.rglob("*") if file.is_file())
    changed = {file.as_posix() for file in files if (windows / file).read_bytes() != (source / file).read_bytes()}
    assert changed <= {"run/mrlab.cmd", "run/test.cmd", "run/lib/environment.cmd"}
    assert b"\n" not in (windows / "run/mrlab.cmd").read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--no-skips"], 1)])
def test_without_docker_the_cluster_tests_are_skipped_and_ci_fails(options, status, tmp_path):
    variables = {"DOCKER_HOST": f"unix://{tmp_path}/none", "PYTHONPATH": str(CHECKOUT / "src")}
    pytest_run = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "tests/testing/test_hadoop_lab.py",
        "-k",
        "decoy",
    ]

    done = run(*pytest_run, *options, variables=variables, cwd=CHECKOUT, status=status)

    assert "1 cluster tests were skipped: no Docker engine answers." in done.stdout
