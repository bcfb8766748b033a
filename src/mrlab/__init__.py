"""A MapReduce lab."""
