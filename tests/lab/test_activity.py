"""What counts as work that `mrlab up` must not end."""

import pytest
from support.cluster import CHECKOUT, container, docker, eventually

from mrlab.lab import activity


@pytest.mark.cluster
def test_a_command_that_has_not_yet_submitted_its_job_counts(lab, tmp_path, monkeypatch):
    script = (CHECKOUT / "hadoop/libexec/in_use.py").read_text()
    (tmp_path / "libexec").mkdir()
    (tmp_path / "libexec/in_use.py").write_text(script.replace("LONGEST_WAIT_SECONDS = 12", "LONGEST_WAIT_SECONDS = 0"))
    monkeypatch.setattr(activity, "SOURCE", tmp_path)
    submitter = container(lab, "submitter")
    docker("exec", "--detach", submitter, "sleep", "600")
    try:
        # An earlier test's job may still be ending, and would be named first.
        eventually(
            lambda: activity.current_activity(lab.cluster.settings, lab.cluster.containers()) == "a command is running"
        )
    finally:
        docker("exec", submitter, "pkill", "--full", "--exact", "sleep 600")
