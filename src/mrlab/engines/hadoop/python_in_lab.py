"""Runs Python once inside the lab, with what a step's tasks would have."""

from collections.abc import Sequence

from mrlab.engines.hadoop.builds import PACKAGES, with_cluster_packages
from mrlab.engines.hadoop.cluster import Cluster
from mrlab.engines.python_here import PythonRun
from mrlab.model.job import ShippedFile, StreamingStep
from mrlab.scratch import scratch_folder
from mrlab.watcher import Watcher

_UNPACK_AND_RUN = (
    f'if [ -f {PACKAGES}.tar ]; then mkdir {PACKAGES}; tar -xf {PACKAGES}.tar -C {PACKAGES}; fi; exec "$@"'
)
_TIMED_OUT = 124


def run_python_in_lab(
    cluster: Cluster, watcher: Watcher, step: StreamingStep, arguments: Sequence[str], seconds: int
) -> PythonRun:
    cluster.connect(watcher)
    step = with_cluster_packages(step, cluster, watcher)
    packages = [ShippedFile(archive.path, f"{PACKAGES}.tar") for archive in step.archives if archive.name == PACKAGES]
    variables = [f"{name}={value}" for name, value in step.environment.items()]
    command = ["timeout", "--kill-after=5", str(seconds), "env", *variables, "python3", *arguments]
    with scratch_folder() as scratch:
        status, stderr = cluster.shell.run(
            ["bash", "-ec", _UNPACK_AND_RUN, "mrlab", *command], [*step.files, *packages], scratch / "stdout"
        )
        stdout = (scratch / "stdout").read_text(encoding="utf-8", errors="replace")
    return PythonRun(None if status == _TIMED_OUT else status, stdout, stderr)
