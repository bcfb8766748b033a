import pytest

from mrlab.engines.jvm import jvm
from mrlab.engines.jvm.process import JvmProcess


class _LastingJvm(JvmProcess):
    """A real JVM that outlives its check, unless it has ended by itself."""

    has_ended = False

    def ask(self, request):
        reply = super().ask(request)
        self.has_ended = reply.last
        return reply

    def stop(self):
        if self.has_ended:
            super().stop()


@pytest.fixture(scope="module")
def warm_jvm():
    """Lets a file's checks share a JVM, since starting one and warming it up takes most of a small check's time."""
    started = []

    def latest(*arguments):
        if not started or started[-1].has_ended:
            started.append(_LastingJvm(*arguments))
        return started[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jvm, "JvmProcess", latest)
        yield
    for process in started:
        JvmProcess.stop(process)
