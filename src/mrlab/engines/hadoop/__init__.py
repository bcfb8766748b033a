"""Runs steps through a `hadoop` command: the lab's, or the one on PATH."""
