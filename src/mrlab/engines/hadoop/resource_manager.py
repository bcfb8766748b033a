"""Finds the web address of a real cluster's ResourceManager."""

import re
from collections.abc import Mapping

from mrlab.engines.hadoop.shell import Shell
from mrlab.yarn import YarnClient

# This class's main method prints all of YARN's settings, as Hadoop has read them from the cluster's files.
_PRINT_SETTINGS = ("hadoop", "org.apache.hadoop.yarn.conf.YarnConfiguration")
_PROPERTY = re.compile(r"<name>([^<]*)</name>\s*<value>([^<]*)</value>")
_VARIABLE = re.compile(r"\$\{([^}]*)\}")
_MOST_SUBSTITUTIONS = 20
_MANAGER = "yarn.resourcemanager"


def find_resource_manager(shell: Shell, proxy_url: str, user: str) -> YarnClient | None:
    """Returns None if it does not answer. `proxy_url` is where tracking links lead, which is often the same server."""
    if (yarn := YarnClient(proxy_url, user)).metrics():
        return yarn
    _, printed = shell.run(_PRINT_SETTINGS)
    # The first server gets a second try, since a busy one may have been too slow.
    others = (YarnClient(url, user, proxy_url) for url in dict.fromkeys([*web_addresses(printed), proxy_url]))
    return next((yarn for yarn in others if yarn.metrics()), None)


def web_addresses(settings_xml: str) -> list[str]:
    """Returns the address of each ResourceManager. A cluster with high availability has several."""
    settings = dict(_PROPERTY.findall(settings_xml))
    scheme = "https" if settings.get("yarn.http.policy") == "HTTPS_ONLY" else "http"
    key = f"{_MANAGER}.webapp.{'https.' if scheme == 'https' else ''}address"
    addresses = [_value(settings, key)]
    if settings.get(f"{_MANAGER}.ha.enabled") == "true":
        port = addresses[0].rpartition(":")[2]
        addresses = [
            _value(settings, f"{key}.{name}") or f"{_value(settings, f'{_MANAGER}.hostname.{name}')}:{port}"
            for name in re.findall(r"[^\s,]+", _value(settings, f"{_MANAGER}.ha.rm-ids"))
        ]
    return [f"{scheme}://{address}" for address in addresses if re.fullmatch(r"[^\s${}]+:\d+", address)]


def _value(settings: Mapping[str, str], name: str) -> str:
    """A value may name other settings, as ${NAME}."""
    value = settings.get(name, "")
    for _ in range(_MOST_SUBSTITUTIONS):
        value = _VARIABLE.sub(lambda found: settings.get(found[1], found[0]), value)
    return value.strip()
