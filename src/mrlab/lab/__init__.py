"""Starts, examines and repairs the Compose cluster."""

from mrlab.lab.docker import DockerState, docker_state
from mrlab.lab.lab import Lab
from mrlab.lab.problem import Problem

__all__ = ["DockerState", "Lab", "Problem", "docker_state"]
