"""The topics for Java steps. Some are a streaming topic with Java's causes and words, and some are Java's alone."""
