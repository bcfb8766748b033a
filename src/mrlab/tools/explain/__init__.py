"""`mrlab explain`: runs a job on the local engine, and draws the run on one page. `run.explain` is the way in."""
