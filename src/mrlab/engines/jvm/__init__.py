"""Runs Java steps on Hadoop's own classes in one JVM, with no cluster. `check` and `explain` use it."""
