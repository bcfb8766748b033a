"""Turns a path and options into a Job that is ready to run."""
