"""What a service does before its daemon starts, on folders that the test makes."""

import json
import subprocess
from collections import Counter

import pytest

pytestmark = pytest.mark.cluster


def in_container(lab, script, *options):
    words = ["docker", "run", "--rm", "--network", "none", "--hostname", "localhost", "--user", "hadoop", *options]
    words += [lab.environment["MRLAB_IMAGE"], "bash", "-c", script]
    return subprocess.run(words, capture_output=True, text=True, timeout=120)


def services_of(lab):
    settings = lab.cluster.requested
    words = ["docker", *settings.compose("--profile", "*", "config", "--format", "json")]
    return json.loads(subprocess.check_output(words, env=settings.variables))["services"]


@pytest.mark.parametrize("volume", ["datanode", "datanode3"])
def test_the_namenode_never_formats_over_blocks(lab, volume):
    script = f"""mkdir -p /data/{volume}/data/current && echo kept >/data/{volume}/data/current/blk_1
        /opt/hadoop/libexec/start namenode; echo $?; ls -A /data/namenode; cat /data/{volume}/data/current/blk_1"""
    done = in_container(lab, script)
    assert done.stdout == "78\nkept\n"
    assert f"mrlab: The NameNode's volume is empty, but the volume '{volume}' still holds blocks" in done.stderr


def test_a_prefix_that_would_collide_with_other_ports_is_refused(lab):
    done = in_container(lab, "/opt/hadoop/libexec/gateway", "--env", "MRLAB_PORT_PREFIX=9")
    assert done.stderr == "mrlab: MRLAB_PORT_PREFIX must be a number from 10 to 64, not '9'.\n"


def test_docker_has_nothing_to_copy_into_a_new_volume(lab):
    # Containers that share a volume are made at once, and their copies collide: moby/moby#43068.
    services = services_of(lab).values()
    mounts = [mount for service in services for mount in service.get("volumes", []) if mount["type"] == "volume"]
    users = Counter(mount["source"] for mount in mounts)
    folders = sorted({mount["target"] for mount in mounts if users[mount["source"]] > 1})
    assert "/var/log/hadoop" in folders
    done = in_container(lab, f"find {' '.join(folders)} -printf '%u %p\\n'")
    assert done.stdout.splitlines() == [f"hadoop {folder}" for folder in folders]


def test_a_service_that_mounts_a_host_folder_has_no_selinux_label(lab):
    # SELinux denies a labelled container the user's files.
    options = {
        name: service.get("security_opt", [])
        for name, service in services_of(lab).items()
        if any(mount["type"] == "bind" for mount in service.get("volumes", []))
    }
    assert "client" in options
    assert [name for name in options if "label:disable" not in options[name]] == []
