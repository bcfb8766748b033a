"""The data that describes a job, its result and its failure. Nothing here knows an engine."""
