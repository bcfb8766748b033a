"""A suggested command reaches its program word for word, in each shell that this machine has."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mrlab.paths import mrlab_command
from mrlab.user_shell import Shell, pasteable, pasteable_program

PLAIN = ["run", "./my job", "数据 1.txt", "-D", "a.b=c,d", "-Da.b=1", "--", "it's", "‘x’", "$HOME", "(a;b)", "@x", "#1"]
AWKWARD = ["", 'say "hi"', "a&b|c>d^e", "C:\\my dir\\", "50%", 'a\\"b']
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
POWERSHELL_7 = Path(shutil.which("pwsh") or "pwsh")


@pytest.fixture
def echo_command(tmp_path):
    (script := tmp_path / "echo words.py").write_text(ECHO)
    return lambda shell, words: f"{pasteable_program(sys.executable, shell)} {pasteable([str(script), *words], shell)}"


@pytest.mark.unix("Windows has no sh")
def test_sh(echo_command):
    assert json.loads(subprocess.check_output(["sh", "-c", echo_command(Shell.SH, PLAIN + AWKWARD)])) == PLAIN + AWKWARD


@pytest.mark.windows
def test_cmd(echo_command):
    words = [*PLAIN, *AWKWARD, "%OS%"]
    assert json.loads(subprocess.check_output(echo_command(Shell.CMD, words), shell=True)) == words


@pytest.mark.needs_files(POWERSHELL_7)
@pytest.mark.parametrize("words", [PLAIN, PLAIN + AWKWARD])
@pytest.mark.parametrize(("shell", "passing"), [(Shell.POWERSHELL_7, "Standard"), (Shell.POWERSHELL_5, "Legacy")])
def test_powershell(shell, passing, words, echo_command, tmp_path):
    """`Legacy` makes PowerShell 7 pass arguments as version 5 does."""
    script = f"$PSNativeCommandArgumentPassing = '{passing}'\n{echo_command(shell, words)}\n"
    (tmp_path / "pasted.ps1").write_text(script, encoding="utf-8-sig")
    assert json.loads(subprocess.check_output([POWERSHELL_7, "-NoProfile", "-File", tmp_path / "pasted.ps1"])) == words


@pytest.mark.parametrize(
    ("shell", "words", "expected"),
    [
        ("sh", ["./我的 job", "in.txt"], "'./我的 job' in.txt"),
        ("cmd", ["./我的 job", "数据\\in.txt"], '"./我的 job" 数据\\in.txt'),
        ("cmd", ['a "b"', "dir a\\", "%OS%"], '"a ""b""" "dir a\\\\" ""%"OS"%""'),
        ("powershell", ["./我的 job", "-Da.b=1", "a,b", "it's"], "'./我的 job' '-Da.b=1' 'a,b' 'it''s'"),
        ("powershell", ["a b", ""], '--% "a b" ""'),
        ("pwsh", ["a b", ""], "'a b' ''"),
    ],
)
def test_how_each_shell_is_quoted_for(shell, words, expected, monkeypatch):
    monkeypatch.setenv("MRLAB_SHELL", shell)
    assert mrlab_command("run", *words).replace("run ", "", 1) == f"mrlab {expected}"


def test_powershell_needs_its_call_operator_for_a_quoted_launcher(tmp_path, monkeypatch):
    monkeypatch.setenv("MRLAB_SHELL", "pwsh")
    monkeypatch.setenv("MRLAB_BATCH_FILE", str(tmp_path / "my lab" / "mrlab.cmd"))
    monkeypatch.chdir(tmp_path)
    assert mrlab_command("run", "a&b") == f"""& '.{os.sep}my lab{os.sep}mrlab.cmd' --% run "a&b\""""


def test_an_mrlab_that_is_not_on_path_is_suggested_through_its_python(local_user, tmp_path):
    shell = "cmd" if os.name == "nt" else "sh"
    variables = {"MRLAB_COMMAND": "", "MRLAB_SHELL": shell, "PATH": str(tmp_path)}
    suggested = local_user.mrlab("new", "我的 job", **variables).stdout.strip()

    environment = os.environ | local_user.environment | variables
    pasted = subprocess.check_output(suggested, shell=True, cwd=local_user.folder, env=environment)

    assert pasted == (local_user.folder / "我的 job/expected.txt").read_bytes()
