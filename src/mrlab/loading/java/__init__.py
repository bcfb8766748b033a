"""Reads a Java program as courses hand it out: a file, a source tree, a Maven project or a jar."""
