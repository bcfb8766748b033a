"""Reports a job that crashes or hangs as it stands. The baseline shows that, so the topic has no trials."""

from mrlab.checking.topic import Fault, Topic

HANG = Fault(
    "hang",
    "The job hangs",
    "A task did not end in time, and was stopped.",
    "Look for an endless loop, or a wait for input that never comes. If the job is only slow, raise --timeout.",
)


class Crashes(Topic):
    name = "crash"
    title = "the job runs"
    faults = (HANG,)
