"""install.py FOLDER [EXTRAS]: makes FOLDER a virtual environment that runs mrlab from this checkout."""

import errno
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
import venv
from pathlib import Path
from typing import BinaryIO

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "src"))

from mrlab.pip_errors import MIRROR, machine_trouble  # noqa: E402

PINS = "constraints.txt"
# These only make the local engine faster on large input, and they take an hour to build from source.
OPTIONAL = ("numpy", "pyarrow")
NETWORK_ADVICE = (
    f"Check the network and run this again. Where PyPI is slow or blocked, copy .env.example to .env and set {MIRROR}."
)
READ_ONLY = """mrlab: cannot set up {folder}, since {parent} is read-only.
Copy mrlab's folder to a place that you can write to, such as your home folder, and run it from there."""


class PipFailed(Exception):
    """Holds what pip printed."""


def wait_for_lock(file: BinaryIO) -> None:
    """Locks the file. The system releases the lock when this process ends, even if it is killed."""
    if sys.platform == "win32":
        import msvcrt

        while True:
            try:
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                break
            except OSError:
                time.sleep(0.2)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)


def pip_mirror() -> str:
    """Reads the mirror from the environment or .env. python-dotenv is not installed yet."""
    if MIRROR in os.environ or not (ROOT / ".env").is_file():
        return os.environ.get(MIRROR, "")
    settings = (ROOT / ".env").read_text(encoding="utf-8-sig", errors="replace")
    values = re.findall(rf"""^[ \t]*(?:export[ \t]+)?{MIRROR}[ \t]*=[ \t]*["']?([^\s"']*)""", settings, re.MULTILINE)
    return values[-1] if values else ""


def has_pip(python: Path) -> bool:
    check = "import sys, pip; sys.exit(sys.version_info < (3, 11))"
    return python.exists() and subprocess.run([python, "-I", "-c", check], capture_output=True).returncode == 0


def pip_install(python: Path, *wanted: str) -> None:
    command = [str(python), "-I", "-X", "utf8", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command += ["--no-input", "--only-binary", ",".join(OPTIONAL)]
    # Half of pip's time goes to compiling modules, most of which are never imported.
    if not os.environ.get("PYTHONDONTWRITEBYTECODE"):
        command.append("--no-compile")
    if mirror := pip_mirror():
        command += ["--index-url", mirror]
    # Unlike options, these variables also pin the tools that build mrlab, in old and new versions of pip.
    variables = {**os.environ, "PIP_CONSTRAINT": PINS, "PIP_BUILD_CONSTRAINT": PINS}
    with subprocess.Popen(
        [*command, *wanted], cwd=ROOT, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as pip:
        printed = ""
        for line in pip.stdout or ():
            printed += (text := line.decode(errors="replace").rstrip() + "\n")
            sys.stderr.write(text)  # Standard output is for the job's result.
    if pip.returncode:
        raise PipFailed(printed)


def install_mrlab(python: Path, extras: str) -> None:
    try:
        pip_install(python, "--editable", f".[{extras}]" if extras else ".")
    except PipFailed as failed:
        # pip calls a pinned version that has no wheel a conflict. After a retry, the network is the likelier cause.
        no_wheel = re.search(rf"ResolutionImpossible|distribution found for ({'|'.join(OPTIONAL)})", str(failed))
        if not no_wheel or "Retrying" in str(failed):
            raise
        print("Trying again without Arrow and NumPy, which only make large jobs faster.", file=sys.stderr)
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        # The extra `dev` takes in every other one.
        tools = [name for names in project["optional-dependencies"].values() for name in names] if extras else []
        libraries = [name for name in project["dependencies"] + tools if not name.startswith((*OPTIONAL, "mrlab"))]
        pip_install(python, *libraries)
        pip_install(python, "--no-deps", "--editable", ".")


def adapt_to_windows(folder: Path) -> None:
    # Python 3.11 reads a .pth file in the system's code page, and pip has written the checkout's path in UTF-8.
    for file in folder.glob("Lib/site-packages/*mrlab.pth"):
        file.write_text(f"import sys; sys.path.append({str(ROOT / 'src')!a})\n", encoding="ascii")
    # A task's shell script calls python3, which on Windows would open the Microsoft Store.
    shutil.copyfile(folder / "Scripts/python.exe", folder / "Scripts/python3.exe")


def install(folder: Path, extras: str = "") -> None:
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # python.bash reads this file too. It holds the checkout's path, so that a copied or moved one is installed again.
    stamp = folder / "installed.toml"
    dependencies = (ROOT / "pyproject.toml").read_bytes() + (ROOT / PINS).read_bytes()
    wanted = b"# %s\n%s" % (os.fsencode(ROOT.as_posix()), dependencies)

    def is_current() -> bool:
        return python.exists() and stamp.exists() and stamp.read_bytes() == wanted

    if is_current():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("ab") as lock:
        wait_for_lock(lock)
        if is_current():
            return
        print(f"Setting up {folder} (once).", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        if not has_pip(python):
            venv.create(folder, clear=True, symlinks=sys.platform != "win32", with_pip=True)
        install_mrlab(python, extras)
        if sys.platform == "win32":
            adapt_to_windows(folder)
        stamp.write_bytes(wanted)


def main(folder: Path, *extras: str) -> None:
    try:
        install(folder, *extras)
    except PipFailed as failed:
        cause, advice = machine_trouble(str(failed)) or ("Its messages are above.", NETWORK_ADVICE)
        sys.exit(f"mrlab: pip could not install mrlab's libraries. {cause}\n{advice}")
    except (OSError, subprocess.CalledProcessError) as error:
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS) and not is_writable(folder.parent):
            sys.exit(READ_ONLY.format(folder=folder.name, parent=folder.parent))
        sys.exit(f"mrlab: could not set up {folder}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def is_writable(folder: Path) -> bool:
    """Tries it, since os.access calls every folder writable on Windows."""
    try:
        (folder / f".venv.{os.getpid()}").mkdir()
        (folder / f".venv.{os.getpid()}").rmdir()
    except OSError:
        return False
    return True


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
