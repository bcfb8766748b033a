"""Reads a Maven project, and writes a pom.xml that asks for its libraries alone.

mrlab compiles the sources itself, against the cluster's Hadoop. A project's own Hadoop version, Java version and
plugins therefore do not matter, and one that needs only Hadoop builds with no download.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from mrlab.loading.scripts import read_text
from mrlab.model.errors import UsageError
from mrlab.paths import display_path

POM = "pom.xml"
# The cluster supplies Hadoop and its logging. Projects list jdk.tools to please Eclipse.
_NOT_FETCHED = ("org.apache.hadoop", "log4j", "org.slf4j", "commons-logging", "jdk.tools")
_START = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>mrlab</groupId><artifactId>libraries</artifactId>"
    "<version>1</version><properties/><repositories/><dependencies/>"
    "<dependencyManagement><dependencies/></dependencyManagement></project>"
)


def libraries_pom(folder: Path, uses_junit: bool) -> bytes | None:
    """Merges the project's pom.xml with those of its parents and modules. Returns None if there is nothing to fetch."""
    projects = [*reversed(list(_parents(folder / POM))), *_with_modules(folder / POM)]
    own = {project.findtext("artifactId", "").strip() for project in projects}
    merged = ElementTree.fromstring(_START)
    for section in ("properties", "repositories", "dependencies", "dependencyManagement/dependencies"):
        # A later project overrules an earlier one, as a module does its parent.
        entries = {_identity(entry): entry for project in projects for entry in project.iterfind(f"{section}/*")}
        kept = [entry for entry in entries.values() if section != "dependencies" or _is_fetched(entry, own, uses_junit)]
        merged.findall(section)[0].extend(kept)
    if merged.find("dependencies/dependency") is None:
        return None
    merged.extend(projects[0].findall("parent"))  # This one is not on the disk, so Maven fetches it.
    return bytes(ElementTree.tostring(merged, encoding="utf-8"))


def _is_fetched(dependency: Element, own: set[str], uses_junit: bool) -> bool:
    group, artifact, scope = (dependency.findtext(tag, "").strip() for tag in ("groupId", "artifactId", "scope"))
    if "junit" in group and not uses_junit:  # Most projects list it with no scope.
        return False
    return group not in _NOT_FETCHED and artifact not in own and scope not in ("test", "system")


def _identity(entry: Element) -> tuple[str, ...]:
    return entry.tag, *(entry.findtext(tag, "").strip() for tag in ("id", "groupId", "artifactId", "classifier"))


def _parents(path: Path) -> Iterator[Element]:
    """Yields the parents that lie on the disk, the nearest first."""
    seen = {path}
    while (parent := _read(path).find("parent")) is not None:
        path = (path.parent / parent.findtext("relativePath", "..").strip()).resolve()
        path = path / POM if path.is_dir() else path
        if path in seen or not path.is_file() or _read(path).findtext("artifactId") != parent.findtext("artifactId"):
            return
        seen.add(path)
        yield _read(path)


def _with_modules(path: Path) -> Iterator[Element]:
    yield (project := _read(path))
    for module in project.iterfind("modules/module"):
        inner = (path.parent / (module.text or "").strip() / POM).resolve()
        if inner.is_file() and path.parent in inner.parent.parents:
            yield from _with_modules(inner)


def _read(path: Path) -> Element:
    """Comments may be in any encoding, whatever the first line says."""
    try:
        project = ElementTree.fromstring(re.sub(r"^\s*<\?xml.*?\?>", "", read_text(path)))
    except ElementTree.ParseError as error:
        raise UsageError(f"{display_path(path)} is not valid XML: {error}.", "Correct it there.") from None
    for element in project.iter():
        element.tag = element.tag.rpartition("}")[2]
    return project
