"""Runs a loaded job on an engine, writes its output, and keeps its logs."""
