"""install.py FOLDER [EXTRAS]: makes FOLDER a virtual environment that runs mrlab from this checkout."""

import os
import re
import subprocess
import sys
import time
import venv
from pathlib import Path
from typing import BinaryIO

ROOT = Path(__file__).resolve().parents[2]
MIRROR = "MRLAB_PIP_MIRROR"
PIP_ADVICE = f"""mrlab: pip could not install mrlab's libraries. Its own words are above.
Check the network and run this again. Where PyPI is slow or blocked, copy .env.example to .env and set {MIRROR}."""


def wait_for_lock(file: BinaryIO) -> None:
    """The system lets go of it when this process ends, however that happens."""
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
    """python-dotenv is among the things that are not installed yet."""
    if MIRROR in os.environ or not (ROOT / ".env").is_file():
        return os.environ.get(MIRROR, "")
    settings = (ROOT / ".env").read_text(encoding="utf-8-sig", errors="replace")
    values = re.findall(rf"""^[ \t]*(?:export[ \t]+)?{MIRROR}[ \t]*=[ \t]*["']?([^\s"']*)""", settings, re.MULTILINE)
    return values[-1] if values else ""


def has_pip(python: Path) -> bool:
    check = "import sys, pip; sys.exit(sys.version_info < (3, 11))"
    return python.exists() and subprocess.run([python, "-I", "-c", check], capture_output=True).returncode == 0


def install(folder: Path, extras: str = "") -> None:
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    # python.bash reads this too. The path tells a checkout that was copied or moved with its environment.
    stamp = folder / "installed.toml"
    wanted = b"# %s\n%s" % (os.fsencode(ROOT.as_posix()), (ROOT / "pyproject.toml").read_bytes())
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("ab") as lock:
        wait_for_lock(lock)
        if python.exists() and stamp.exists() and stamp.read_bytes() == wanted:
            return
        print(f"Setting up {folder} (once).", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        if not has_pip(python):
            venv.create(folder, clear=True, symlinks=sys.platform != "win32", with_pip=True)
        pip = [str(python), "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"]
        # Half of pip's time goes to compiling modules, most of which are never imported.
        if not os.environ.get("PYTHONDONTWRITEBYTECODE"):
            pip.append("--no-compile")
        if mirror := pip_mirror():
            pip += ["--index-url", mirror]
        # Standard output is for the job's result.
        if subprocess.run([*pip, "--editable", f".[{extras}]" if extras else "."], cwd=ROOT, stdout=2).returncode:
            sys.exit(PIP_ADVICE)
        stamp.write_bytes(wanted)


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]).resolve(), *sys.argv[2:])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"mrlab: could not set up {sys.argv[1]}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
