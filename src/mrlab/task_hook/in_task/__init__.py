"""The part of the hook that runs inside a task, where it is the package `mrlab_hook`.

It must run on Python 3.6 and later, with the standard library alone, so its annotations are in quotes.
Only `sitecustomize`, `watch`, `standard_input` and `linux_paths` are loaded before a task fails.
"""

# Each line that the hook writes is: MARK PROCESS ATTEMPT NAME VALUE, where VALUE is a Python literal in ASCII.
MARK = "mrlab-hook:"
# Windows has no SIGTERM. There, a file of this name in TMPDIR asks a task to say where it is, and to end.
STOP_FILE = ".mrlab-stop"
# If a step has this property, each of its reducers reports its memory in bytes, as a counter of this group.
# hadoop/src/trials/ does the same for Java.
MEASURE_MEMORY = "mrlab.measure.memory"
MEMORY_COUNTERS = "mrlab memory"
