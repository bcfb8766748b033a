import os
import signal

import pytest

from mrlab.engines.cluster import DockerState, docker_state
from mrlab.testing.plugin import NO_DOCKER, hadoop_lab  # noqa: F401


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure, as CI does")


def pytest_configure():
    # The developer's own choices must not decide where a test's job runs, or how its hints read.
    for name in ("MRLAB_ON", "MRLAB_COMMAND"):
        os.environ.pop(name, None)
    # A shell starts background jobs with Ctrl-C ignored, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    needing_docker = [item for item in items if item.get_closest_marker("cluster")]
    if needing_docker and docker_state() is not DockerState.RUNNING:
        for item in needing_docker:
            item.add_marker(pytest.mark.skip(reason=NO_DOCKER))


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
    if not config.getoption("--no-skips"):
        return []
    return config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])


@pytest.fixture(scope="session")
def lab(hadoop_lab):  # noqa: F811
    """The one cluster that tests share. A test that disturbs a cluster starts its own."""
    return hadoop_lab
