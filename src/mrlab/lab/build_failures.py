"""Reads the log of a failed build, and names the cause."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from mrlab.lab.docker import FREE_DISK, last_lines
from mrlab.lab.problem import command_hint
from mrlab.lab.settings import LabSettings, how_to_set
from mrlab.model.errors import MrlabError
from mrlab.paths import LAB_HOME

_FAILED = "The image could not be built"
_DOWNLOADS = (
    (
        "MRLAB_BASE_IMAGE",
        "the base image",
        r'resolve source metadata|pull access denied|failed to (do request|authorize)|Get "https?://\S+/v2/',
    ),
    ("MRLAB_MAVEN_MIRROR", "Hadoop's jars", r"Could not (transfer|find) artifact|could not be resolved"),
    ("MRLAB_PIP_MIRROR", "Python packages", r"No matching distribution|pip\._vendor\.urllib3"),
    ("MRLAB_APT_MIRROR", "Debian's packages", r"Failed to fetch|Unable to locate package|not have a Release file"),
)
# This is how Docker itself reports a proxy that it cannot reach or cannot look up.
_DOCKERS_PROXY = re.compile(r"proxyconnect tcp: dial tcp:? (?:lookup )?(\S+?):?\s")


def explain_failure(log: str, settings: LabSettings) -> MrlabError:
    again = f"then run {command_hint('up')} again"
    if "no space left on device" in log.lower():
        return MrlabError(f"{_FAILED}: Docker's disk is full.", FREE_DISK)
    if proxy := _DOCKERS_PROXY.search(log):
        return MrlabError(
            f"{_FAILED}: Docker is set to use the proxy {proxy[1]}, which does not answer.",
            f"Start the proxy, or remove the setting, {again}.\nIt is in Docker Desktop's Settings > Resources > "
            "Proxies, in the variable HTTPS_PROXY, or in the Docker service's configuration.",
        )
    config = Path(settings.variables.get("DOCKER_CONFIG") or Path.home() / ".docker", "config.json")
    for host, port in _proxies_for_containers(config):
        # apt names the proxy, and pip says only that it was one.
        if re.search(rf"connect to {re.escape(host)}:{port}\b|resolv\w+ '{re.escape(host)}'|ProxyError", log):
            advice = f'Start the proxy, or remove "proxies" from that file, {again}.'
            if host in ("localhost", "127.0.0.1"):
                advice = (
                    f"In a container, {host} is the container itself. Give an address that containers can reach, "
                    f'or remove "proxies" from that file, {again}.'
                )
            return MrlabError(f"{_FAILED}: {config} sets the proxy {host}:{port}, which does not answer.", advice)
    for variable, what, signs in _DOWNLOADS:
        if sign := re.search(rf"^.*({signs}).*$", log, re.MULTILINE):
            return MrlabError(
                f"{_FAILED}: Docker could not download {what}.\n  {sign[0][:400]}",
                f"Check the network, or {how_to_set(variable)} to use a mirror, {again}.\n"
                f"{LAB_HOME / '.env.example'} lists mirrors in China.",
            )
    ending = "\n".join(f"  {line[:200]}" for line in last_lines(log, 20).splitlines())
    return MrlabError(f"{_FAILED}. The build ended with:\n{ending}", f"Its files are in {LAB_HOME / 'hadoop'}.")


def _proxies_for_containers(config: Path) -> Iterator[tuple[str, int]]:
    """Yields each host and port that Docker hands to the steps of a build. A password in the address is left out."""
    try:
        for proxies in json.loads(config.read_bytes()).get("proxies", {}).values():
            for address in filter(None, map(proxies.get, ("httpProxy", "httpsProxy"))):
                parts = urlsplit(address if "//" in address else f"//{address}")
                yield parts.hostname or "", parts.port or 80
    except (OSError, ValueError):
        return
