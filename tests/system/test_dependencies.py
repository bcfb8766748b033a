"""The pinned versions in constraints.txt, and the oldest versions that pyproject.toml allows."""

import re
import sys
import tomllib
from itertools import product

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.cluster import CHECKOUT, SAMPLE_COUNTS, copy_checkout, pins, run
from support.platforms import SCRIPTS

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
UV = [sys.executable, "-m", "uv", "--quiet"]
PLATFORMS = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-manylinux_2_28"]
WINDOWS_ON_ARM = "aarch64-pc-windows-msvc"
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
# PyYAML, which mrjob needs, has no wheel for Python 3.11 on Windows on ARM.
TARGETS = [*product(PYTHONS, [*PLATFORMS, "aarch64-manylinux_2_28"]), *product(PYTHONS[1:], [WINDOWS_ON_ARM])]


def test_the_pins_and_the_images_build_name_no_address():
    assert "://" not in (CHECKOUT / "constraints.txt").read_text()
    for name in ("hadoop/Dockerfile", "hadoop/pom.xml", "hadoop/build/maven-settings.xml", "docker-compose.yml"):
        # An XML namespace is no address.
        assert not re.search(r'(?<!xmlns=")https?://\w', (CHECKOUT / name).read_text()), name


@pytest.fixture(scope="module")
def lock(tmp_path_factory):
    """A file that lists each library's wheels for all systems, so that the package index is asked only once."""
    file = tmp_path_factory.mktemp("lock") / "pylock.toml"
    files = ["pyproject.toml", "--extra", "testing", "--constraint", "constraints.txt", "--no-emit-package", "pip"]
    run(*UV, "pip", "compile", *files, "--universal", "--python-version", "3.11", "--output-file", file, cwd=CHECKOUT)
    return file


def test_every_library_is_pinned(lock):
    resolved = {"{name}=={version}".format_map(package) for package in tomllib.loads(lock.read_text())["packages"]}

    assert "mrjob==0.7.4" in resolved
    assert resolved <= pins(), "Run .ci/renew-pins."


@pytest.mark.parametrize(("python", "platform"), TARGETS)
def test_every_library_has_a_wheel(python, platform, lock, tmp_path):
    target = ["--python-version", python, "--python-platform", platform, "--python", sys.executable]
    trial = ["--dry-run", "--offline", "--only-binary", ":all:", "--target", tmp_path]

    planned = run(sys.executable, "-m", "uv", "pip", "install", *target, *trial, "--requirements", lock).stderr

    assert "+ mrjob" in planned
    assert ("+ pyarrow" in planned) == (platform != WINDOWS_ON_ARM)


def test_the_development_tools_are_pinned():
    tools = {canonicalize_name(Requirement(text).name) for text in PROJECT["optional-dependencies"]["dev"]}

    assert tools - {pin.partition("==")[0] for pin in pins()} == {"mrlab"}, "Run .ci/renew-pins."


@pytest.fixture(scope="module")
def oldest(tmp_path_factory):
    """The commands of an environment with each lower bound. What those libraries need in turn is as new as can be."""
    folder = tmp_path_factory.mktemp("oldest")
    declared = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["testing"]]
    lower_bounds = [text.replace(">=", "==", 1) for text in declared if re.match(r"[\w-]+>=", text)]
    # The oldest libraries have no wheels for the newest Python. uv fetches this one if the machine lacks it.
    run(*UV, "venv", "--python", sys.executable if sys.version_info < (3, 12) else "3.11", folder / "venv")
    run(*UV, "pip", "install", "--python", folder / "venv", copy_checkout(folder / "clone"), *lower_bounds)
    return folder / "venv" / SCRIPTS


def test_the_commands_work_with_the_oldest_libraries(oldest, tmp_path):
    def mrlab(*words, status=0):
        variables = {"MRLAB_ON": "local", "MRLAB_CACHE": str(tmp_path / "cache")}
        return run(oldest / "mrlab", *words, variables=variables, cwd=tmp_path, status=status)

    # This is enough input for the shuffle to use Arrow and NumPy.
    (tmp_path / "large.txt").write_text("".join(f"word{number} common\n" for number in range(300_000)))

    assert "--reducers" in mrlab("run", "--help").stdout
    assert "No such option" in mrlab("run", "--mistake", status=2).stderr
    assert mrlab("run", "wordcount").stdout == SAMPLE_COUNTS
    assert mrlab("run", "wordcount", "large.txt", "--reducers", "2").stdout.count("\n") == 300_001
    assert mrlab("run", "mrjob-wordcount", CHECKOUT / "data/words.txt").stdout.replace('"', "") == SAMPLE_COUNTS
    mrlab("new", "totals")
    mrlab("check", "./totals")
    mrlab("explain", "./totals", "--output", "totals.html")
    assert "<html" in (tmp_path / "totals.html").read_text(encoding="utf-8")


def test_the_service_works_with_the_oldest_libraries(oldest):
    script = (
        "from mrlab.serving import make_app; print(make_app({'ann': ['tea']}).test_client().get('/?userid=ann').text)"
    )

    assert run(oldest / "python", "-c", script).stdout == "tea\n"


@pytest.mark.cluster
def test_the_fixture_works_with_the_oldest_libraries(oldest, tmp_path):
    (tmp_path / "test_it.py").write_text(
        f"def test_it(hadoop_lab): assert hadoop_lab.run('wordcount').text == {SAMPLE_COUNTS!r}"
    )

    assert "1 passed" in run(oldest / "pytest", "--tb=line", cwd=tmp_path).stdout
