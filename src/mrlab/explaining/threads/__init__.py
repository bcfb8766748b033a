"""Finds the threads of a key: the input lines that led to its records, and the lines that its reducer wrote for it.

Nobody can see inside a script, and similar text proves nothing. So each task's command is run again on parts of its
input, and a thread is drawn only where those runs account for what the real task wrote.
"""
