"""A build that fails names its cause."""

import json

import pytest

from mrlab.lab.build_failures import explain_failure
from mrlab.lab.lifecycle import ensure_image
from mrlab.lab.settings import LabSettings
from mrlab.model.errors import MrlabError
from mrlab.watcher import Watcher

APT = "E: Failed to fetch http://mirror.test/debian/dists/bookworm/InRelease  "
BASE = 'failed to resolve source metadata for debian: failed to do request: Head "https://registry.test/v2/debian": '


def with_proxy(folder, address):
    (folder / "config.json").write_text(json.dumps({"proxies": {"default": {"httpProxy": address}}}))
    return {"DOCKER_CONFIG": str(folder)}


@pytest.mark.parametrize(
    ("proxy", "log", "cause"),
    [
        ("", BASE + "proxyconnect tcp: dial tcp 127.0.0.1:7890: connect: refused\n", "the proxy 127.0.0.1:7890, which"),
        ("", BASE + "proxyconnect tcp: dial tcp: lookup gone.test on 10.0.0.1:53\n", "the proxy gone.test, which"),
        ("", BASE + "dial tcp 192.0.2.1:443: i/o timeout\n", "could not download the base image"),
        ("http://127.0.0.1:7890", APT + "Could not connect to 127.0.0.1:7890 (127.0.0.1).", "the container itself"),
        ("http://ann:secret@gone.test:3128", APT + "Temporary failure resolving 'gone.test'", "proxy gone.test:3128"),
        ("gone.test:3128", "ProxyError('Cannot connect to proxy.')\nNo matching distribution", "proxy gone.test:3128"),
        ("http://fine.test:3128", APT + "404 Not Found", "could not download Debian's packages"),
        ("", "write /var/lib/docker/tmp: no space left on device", "Docker's disk is full"),
    ],
)
def test_the_cause_in_a_log(proxy, log, cause, tmp_path):
    said = str(explain_failure(log, LabSettings(with_proxy(tmp_path, proxy))))

    assert cause in said
    assert "secret" not in said


# Inside a step of the build, this is the step's own loopback, where nothing listens.
NOWHERE = "http://127.0.0.1:9"


def failed_build(**variables):
    settings = LabSettings.read({"MRLAB_IMAGE": "mrlab-test-never-built", **variables})
    with pytest.raises(MrlabError) as failure:
        ensure_image(settings, Watcher())
    return str(failure.value)


@pytest.mark.cluster
@pytest.mark.slow
@pytest.mark.parametrize("mirror", ["MRLAB_APT_MIRROR", "MRLAB_MAVEN_MIRROR", "MRLAB_PIP_MIRROR"])
def test_a_download_fails(mirror):
    said = failed_build(**{mirror: f"{NOWHERE}/mirror"})

    assert "could not download" in said
    assert f"set {mirror} in" in said


@pytest.mark.cluster
@pytest.mark.slow
def test_a_proxy_is_set_and_dead(tmp_path):
    # The mirror keeps Docker from taking the steps out of its cache.
    said = failed_build(**with_proxy(tmp_path, NOWHERE), MRLAB_APT_MIRROR="http://mirror.test/debian")

    assert f"{tmp_path / 'config.json'} sets the proxy 127.0.0.1:9, which does not answer" in said
