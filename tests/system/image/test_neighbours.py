"""The gateway answers this machine alone."""

import os
import secrets
import shutil
import subprocess

import pytest
from support.cluster import CHECKOUT, container, docker, run

# A request that claims to be for localhost, as any program can.
CURL = ["curl", "--silent", "--noproxy", "*", "--max-time", "10", "--header", "Host: localhost"]
REFUSAL = "This lab answers only the machine that it runs on, and this request came from "
CAN_MAKE_NAMESPACES = shutil.which("ip") and os.geteuid() == 0


def web_addresses(lab):
    """The lab's Docker network, and each published port at the container's own address there."""
    template = "{{range $name, $_ := .NetworkSettings.Networks}}{{$name}} {{.IPAddress}}{{end}}"
    template += "{{range $port, $_ := .NetworkSettings.Ports}} {{$port}}{{end}}"
    network, address, *ports = docker("inspect", "--format", template, container(lab, "network")).split()
    return network, [f"http://{address}:{port.removesuffix('/tcp')}/" for port in ports]


@pytest.mark.cluster
def test_another_container_on_the_labs_network_is_refused(lab):
    network, urls = web_addresses(lab)

    replies = docker("run", "--rm", "--network", network, lab.environment["MRLAB_IMAGE"], *CURL, *urls)

    assert replies.count(REFUSAL) == len(urls) == 11


@pytest.fixture
def neighbour():
    """A network namespace that is wired to this machine and routes through it. Gives its name and its address."""
    name = f"mrlab{secrets.token_hex(3)}"
    # This range is reserved for tests of networks.
    subnet = f"198.18.{secrets.randbelow(256)}"
    run("ip", "netns", "add", name)
    try:
        for command in (
            f"link add {name} type veth peer name eth0 netns {name}",
            f"address add {subnet}.1/30 dev {name}",
            f"link set {name} up",
            f"-n {name} address add {subnet}.2/30 dev eth0",
            f"-n {name} link set eth0 up",
            f"-n {name} route add default via {subnet}.1",
        ):
            run("ip", *command.split())
        yield name, f"{subnet}.2"
    finally:
        run("ip", "netns", "delete", name)


# Only root can wire a namespace to the host. For other users, the container above stands for the neighbour.
if CAN_MAKE_NAMESPACES:

    @pytest.mark.cluster
    def test_another_machine_that_routes_through_this_one_is_refused(lab, neighbour):
        name, address = neighbour
        _, urls = web_addresses(lab)

        replies = subprocess.run(["ip", "netns", "exec", name, *CURL, "--parallel", *urls], capture_output=True).stdout

        if int(docker("version", "--format", "{{.Server.Version}}").split(".")[0]) < 28:
            assert replies.decode().count(f"{REFUSAL}{address}.\n") == len(urls)
        else:
            assert replies.count(b"\n") == 2 * replies.decode().count(REFUSAL), "Docker or the gateway must refuse"


IDENTITY = "0 0 4294967295\n"


@pytest.mark.parametrize(
    ("kernel", "uid_map", "setting", "trusted"),
    [
        pytest.param("6.1.0-18-amd64", IDENTITY, "", ["172.18.0.1"], id="engine"),
        pytest.param("6.1.0-18-amd64", "0 100000 65536\n", "", ["172.18.0.1"], id="userns-remap"),
        pytest.param("6.1.0-18-amd64", IDENTITY, "10.0.2.2", ["172.18.0.1", "10.0.2.2"], id="setting"),
        pytest.param("6.1.0-18-amd64", "0 1000 1\n1 100000 65536\n", "", ["0.0.0.0/0", "172.18.0.1"], id="rootless"),
        pytest.param("6.10.14-linuxkit", IDENTITY, "", ["0.0.0.0/0", "172.18.0.1"], id="desktop"),
        pytest.param("5.15.167.4-microsoft-standard-WSL2", IDENTITY, "", ["0.0.0.0/0", "172.18.0.1"], id="wsl"),
    ],
)
@pytest.mark.unix("the script runs in the lab's Linux")
def test_which_sources_each_engine_trusts(kernel, uid_map, setting, trusted, tmp_path):
    routes = "Iface Destination Gateway Flags\neth0 00000000 010012AC 0003\neth0 000012AC 00000000 0001\n"
    for name, text in (("sys/kernel/osrelease", f"{kernel}\n"), ("self/uid_map", uid_map), ("net/route", routes)):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)

    done = run(CHECKOUT / "hadoop/libexec/trusted-sources", tmp_path, variables={"MRLAB_TRUSTED_SOURCE": setting})

    assert done.stdout.split() == trusted
