"""Runs a job on the local engine, and draws the run on one page. It starts at `run.explain_job`."""
