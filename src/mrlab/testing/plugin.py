"""The pytest plugin. pytest loads it wherever mrlab is installed, so it does nothing until a test asks."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from mrlab.testing.lab import HadoopLab

NO_DOCKER = "no Docker engine answers"


@pytest.fixture(scope="session")
def hadoop_lab() -> Iterator["HadoopLab"]:
    """Gives the test session a Hadoop cluster of its own. It skips the test where there is no Docker."""
    from mrlab.lab import DockerState, docker_state

    if docker_state() is not DockerState.RUNNING:
        pytest.skip(NO_DOCKER)
    from mrlab.testing.lab import HadoopLab

    with HadoopLab() as lab:
        yield lab
