"""Hadoop Streaming's rules for arguments, properties, files, lines and keys. Nothing here starts a process."""
