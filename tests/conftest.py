import os
import signal
import sys

import pytest
from support.cluster import HADOOP
from support.user import User

from mrlab.lab import DockerState, docker_state
from mrlab.testing.plugin import NO_DOCKER, hadoop_lab  # noqa: F401


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure, as CI does")


def pytest_configure():
    # The developer's own choices must not decide where a test's job runs, or how its hints read.
    for name in ("MRLAB_ON", "MRLAB_BATCH_FILE"):
        os.environ.pop(name, None)
    os.environ.update(MRLAB_COMMAND="mrlab", MRLAB_SHELL="sh", MRLAB_HADOOP=HADOOP.major)
    # Build machines often set these. They would make each of the tests' many processes compile mrlab again, and each
    # task write a line at a time.
    for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
        os.environ.pop(name, None)
    # The accounts on this machine must not decide whether a test's lab has a key.
    os.environ["MRLAB_KEY"] = "none"
    # A shell starts background jobs with Ctrl-C ignored, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _applies_here(item)])
    items[:] = filter(_applies_here, items)
    # The long files come first, so that parallel processes finish at about the same time.
    items.sort(key=lambda item: not item.nodeid.startswith("tests/system/"))

    needing_docker = [item for item in items if item.get_closest_marker("cluster")]
    if needing_docker and docker_state() is not DockerState.RUNNING:
        for item in needing_docker:
            item.add_marker(pytest.mark.skip(reason=NO_DOCKER))


def _applies_here(item):
    if item.get_closest_marker("unix" if sys.platform == "win32" else "windows"):
        return False
    if any(str(mark.args[0]) != HADOOP.major for mark in item.iter_markers("hadoop")):
        return False
    return all(mark.args[0].exists() for mark in item.iter_markers("needs_files"))


def pytest_sessionfinish(session):
    if session.exitstatus == pytest.ExitCode.OK and _forbidden_skips(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    skipped = terminalreporter.stats.get("skipped", [])
    if without_docker := sum(NO_DOCKER in str(report.longrepr) for report in skipped):
        terminalreporter.write_line(f"{without_docker} cluster tests were skipped: {NO_DOCKER}.", yellow=True)
    for report in _forbidden_skips(config):
        terminalreporter.write_line(f"FAILED {report.nodeid} - --no-skips forbids: {report.longrepr[2]}", red=True)


def _forbidden_skips(config):
    # With pytest-xdist, the main process sees the reports of all workers.
    if not config.getoption("--no-skips") or hasattr(config, "workerinput"):
        return []
    return config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])


@pytest.fixture(scope="session")
def lab(hadoop_lab):  # noqa: F811
    """The one cluster that tests share. A test that disturbs a cluster starts its own."""
    return hadoop_lab


def _user(tmp_path, **environment):
    (tmp_path / "home").mkdir()
    return User(tmp_path / "home", {"MRLAB_CACHE": str(tmp_path / "cache"), **environment})


@pytest.fixture
def local_user(tmp_path):
    return _user(tmp_path, MRLAB_ON="local")


@pytest.fixture
def lab_user(tmp_path, lab):
    return _user(tmp_path, MRLAB_ON="lab", **lab.environment)


@pytest.fixture(params=["local", pytest.param("lab", marks=pytest.mark.cluster)])
def user(request):
    """Once on each engine."""
    return request.getfixturevalue(f"{request.param}_user")
