"""Reads the classes and the manifest of a jar."""

import contextlib
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from mrlab.model.errors import UsageError
from mrlab.paths import display_path

# A class with a main method has these two texts among its constants, each after its length.
_MAIN_METHOD = (b"\x00\x04main", b"\x00\x16([Ljava/lang/String;)V")
# A jar with its dependencies may hold all of Hadoop, whose many tools are not the user's drivers.
_APACHE = re.compile(r"org/apache/(?!hadoop/examples/)")
# The class files of Java 8 have version 52.
_VERSION_OF_JAVA_0 = 44


def class_names(jar: Path) -> list[str]:
    with _open(jar) as archive:
        return [_class_name(name) for name in _class_files(archive)]


def main_classes(jar: Path) -> list[str]:
    """Returns the classes that have a main method and use Hadoop."""
    with _open(jar) as archive:
        own = (name for name in _class_files(archive) if not _APACHE.match(name))
        needles = (*_MAIN_METHOD, b"org/apache/hadoop/")
        return sorted(_class_name(name) for name in own if all(map(archive.read(name).__contains__, needles)))


def manifest_main(jar: Path) -> str | None:
    """Returns the jar's Main-Class. `hadoop jar` runs that, and passes a class name on as the first argument."""
    with _open(jar) as archive:
        names = [name for name in archive.namelist() if name.upper() == "META-INF/MANIFEST.MF"]
        manifest = archive.read(names[-1]) if names else b""
    # A line that starts with a space continues the one before, and the main section ends at the first empty line.
    text = re.sub(rb"\r\n?", b"\n", manifest).replace(b"\n ", b"").decode(errors="replace")
    found = re.findall(r"^Main-Class: (.*)\n", text.partition("\n\n")[0] + "\n", re.MULTILINE | re.IGNORECASE)
    return found[-1].replace("/", ".") if found else None


def texts_in(jar: Path, package: str) -> list[str]:
    """Returns the runs of text in a package's classes, among which are their strings."""
    with _open(jar) as archive:
        files = [name for name in _class_files(archive) if _class_name(name).rpartition(".")[0] == package]
        # A text among a class's constants is the byte 1, two bytes of length, and UTF-8.
        constants = [
            found for name in files for found in re.findall(rb"\x01\x00([^\x00])([^\x00-\x1f]+)", archive.read(name))
        ]
    return [text[: ord(length)].decode(errors="replace") for length, text in constants]


def java_release(jar: Path, name: str) -> int:
    """Returns the Java release that a class was compiled for, or 0 if the jar does not have the class."""
    with _open(jar) as archive, contextlib.suppress(KeyError):
        return _release(archive.read(f"{name.replace('.', '/')}.class"))
    return 0


def relabel(jar: Path, release: int, copy: Path) -> None:
    """Copies a jar, and marks its newer classes as made for this Java release. Their code stays as it is."""
    with _open(jar) as archive, zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(archive.namelist()):
            content = archive.read(name)
            if name.endswith(".class") and _release(content) > release:
                content = content[:6] + (release + _VERSION_OF_JAVA_0).to_bytes(2) + content[8:]
            target.writestr(name, content)


def _release(class_file: bytes) -> int:
    return int.from_bytes(class_file[6:8]) - _VERSION_OF_JAVA_0


def _class_files(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.endswith(".class") and not name.startswith("META-INF/")]


def _class_name(file: str) -> str:
    return file.removesuffix(".class").replace("/", ".")


@contextlib.contextmanager
def _open(jar: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(jar) as archive:
            yield archive
    except (OSError, zipfile.BadZipFile) as error:
        raise UsageError(f"{display_path(jar)} cannot be read as a jar: {error}.", "Build it again.") from None
