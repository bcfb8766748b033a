"""The image is small, and any builder can make it."""

import re
import secrets
import subprocess

import pytest
from support.cluster import CHECKOUT, docker


@pytest.mark.cluster
def test_the_image_is_under_600_mb(lab):
    assert int(docker("image", "inspect", "--format={{.Size}}", lab.environment["MRLAB_IMAGE"])) < 600_000_000


def test_no_step_uses_buildkits_own_syntax():
    steps = re.sub(r"(?m)^#.*", "", (CHECKOUT / "hadoop" / "Dockerfile").read_text(encoding="utf-8"))
    assert set(re.findall(r"(?m)^(?:RUN|COPY|ADD) +(--\w+)", steps)) == {"--from"}
    assert "<<" not in steps


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_dockers_older_builder_makes_the_image(monkeypatch):
    monkeypatch.setenv("DOCKER_BUILDKIT", "0")
    tag = f"mrlab-test-{secrets.token_hex(4)}"
    subprocess.run(["docker", "build", "--quiet", "--tag", tag, CHECKOUT / "hadoop"], check=True)
    try:
        assert docker("run", "--rm", "--network=none", tag, "hadoop", "version").startswith("Hadoop 2.10.2\n")
    finally:
        docker("image", "rm", tag)
