"""The ResourceManager's web addresses, from a cluster's settings."""

import pytest

from mrlab.engines.hadoop.resource_manager import web_addresses

DEFAULTS = {
    "resourcemanager.hostname": "master",
    "resourcemanager.webapp.address": "${yarn.resourcemanager.hostname}:8088",
    "resourcemanager.webapp.https.address": "${yarn.resourcemanager.hostname}:8090",
}
STANDBY = {
    "resourcemanager.ha.enabled": "true",
    "resourcemanager.ha.rm-ids": "rm1, rm2",
    "resourcemanager.hostname.rm1": "one",
    "resourcemanager.webapp.address.rm2": "two:23188",
}


@pytest.mark.parametrize(
    ("settings", "addresses"),
    [
        ({}, ["http://master:8088"]),
        ({"http.policy": "HTTPS_ONLY"}, ["https://master:8090"]),
        (STANDBY, ["http://one:8088", "http://two:23188"]),
        ({"resourcemanager.hostname": "${yarn.resourcemanager.hostname}"}, []),
    ],
)
def test_web_addresses(settings, addresses):
    printed = "".join(
        f"<property><name>yarn.{name}</name><value>{value}</value><source>yarn-site.xml</source></property>\n"
        for name, value in (DEFAULTS | settings).items()
    )
    assert web_addresses(printed) == addresses
