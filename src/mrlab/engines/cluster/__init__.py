"""The Compose cluster: starting it, reaching it, and saying what is wrong with it."""

from mrlab.engines.cluster.docker import DockerState, docker_state
from mrlab.engines.cluster.lab import Lab
from mrlab.engines.cluster.problem import Problem

__all__ = ["DockerState", "Lab", "Problem", "docker_state"]
