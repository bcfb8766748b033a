"""The places where a step can run."""
