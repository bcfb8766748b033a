"""Python packages that install with no package index."""

import io
import zipfile

WHEEL = "answer-1.0-py3-none-any.whl"
# This build backend needs nothing from a package index.
_BACKEND = """
import pathlib, shutil
def build_wheel(folder, *args, **options):
    pathlib.Path("built-here").touch()
    return pathlib.Path(shutil.copy(next(pathlib.Path("made").iterdir()), folder)).name
"""
_PROJECT = "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']"


def wheel(value):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("answer.py", f"VALUE = {value!r}")
        archive.writestr("answer-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: answer\nVersion: 1.0\n")
        archive.writestr("answer-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("answer-1.0.dist-info/RECORD", "")
    return data.getvalue()


def project(value, when_built=""):
    """Returns the files of a source folder whose build runs `when_built`."""
    return {"backend.py": when_built + _BACKEND, "pyproject.toml": _PROJECT, f"made/{WHEEL}": wheel(value)}
