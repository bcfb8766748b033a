"""Hadoop has no authentication, so nothing but this machine's user may reach it."""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest
import urllib3
from support.cluster import container, docker, get_json

pytestmark = pytest.mark.cluster

FETCH = """([url, options]) => fetch(url, options).then(response => response.status, () => "blocked")"""
POST_FORM = """url => {
    const form = Object.assign(document.createElement("form"), {action: url, method: "post", enctype: "text/plain"});
    form.append(Object.assign(document.createElement("input"), {name: "more", value: "text"}));
    document.body.append(form);
    form.submit();
}"""


class EmptyPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<body></body>")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def other_port():
    with HTTPServer(("127.0.0.1", 0), EmptyPage) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture(params=["other.test", "localhost"])
def other_site(request, other_port):
    """A page on another port of localhost is another site too."""
    return f"http://{request.param}:{other_port}/"


class StoredFile:
    def __init__(self, lab):
        self._url = f"{lab.hdfs_url}/webhdfs/v1/user/root/{secrets.token_hex(4)}?user.name=root&op="
        urllib3.request("PUT", f"{self._url}CREATE", body=b"mine")
        self.writes = [("POST", f"{self._url}TRUNCATE&newlength=0"), ("DELETE", f"{self._url}DELETE")]
        for method, operation in (("POST", "APPEND"), ("PUT", "CREATE&overwrite=true")):
            on_datanode = urllib3.request(method, self._url + operation, redirect=False).headers["Location"]
            self.writes += [(method, self._url + operation), (method, on_datanode)]

    def read(self):
        return urllib3.request("GET", f"{self._url}OPEN").data


def rebound(page, url):
    """Opens a page of other.test on the lab's own port, as after that name has come to resolve to this machine."""
    url = url.replace("localhost", "other.test")
    page.goto(f"http://{urlsplit(url).netloc}/")
    return url


def test_another_site_cannot_write_to_hdfs(lab, page, other_site):
    file = StoredFile(lab)
    for method, url in file.writes:
        page.goto(other_site)
        assert page.evaluate(FETCH, [url, {"method": method, "body": "theirs"}]) == "blocked"
        if method == "POST":
            page.evaluate(FETCH, [url, {"method": method, "body": "theirs", "mode": "no-cors"}])
            with page.expect_navigation() as posted:
                page.evaluate(POST_FORM, url)
            assert posted.value.status == 403
    assert file.read() == b"mine"


def test_a_rebound_name_cannot_write_to_hdfs(lab, page):
    file = StoredFile(lab)
    for method, url in file.writes:
        assert page.evaluate(FETCH, [rebound(page, url), {"method": method, "body": "theirs"}]) == 403
    assert page.evaluate(FETCH, [rebound(page, f"{lab.hdfs_url}/jmx"), {}]) == 403
    assert file.read() == b"mine"


def test_the_labs_own_page_can_make_those_writes(lab, page):
    file = StoredFile(lab)
    page.goto(f"{lab.hdfs_url}/explorer.html")
    method, url = file.writes[-1]
    assert page.evaluate(FETCH, [url, {"method": method, "body": "new"}]) == 201
    assert file.read() == b"new"


def test_another_site_cannot_kill_a_job(lab, page, other_site, running_job):
    state = f"{lab.yarn_url}/ws/v1/cluster/apps/{running_job.application}/state"
    kill = {"method": "PUT", "headers": {"Content-Type": "application/json"}, "body": '{"state": "KILLED"}'}
    page.goto(other_site)
    assert page.evaluate(FETCH, [state, kill]) == "blocked"
    with page.expect_navigation() as posted:
        page.evaluate(POST_FORM, f"{lab.yarn_url}/ws/v1/cluster/apps/new-application")
    assert posted.value.status == 403
    assert page.evaluate(FETCH, [rebound(page, state), kill]) == 403
    assert get_json(state) == {"state": "RUNNING"}


@pytest.mark.parametrize("path", ["apps/new-application", "apps"])
def test_nobody_can_submit_through_the_web_port(lab, path):
    response = urllib3.request("POST", f"{lab.yarn_url}/ws/v1/cluster/{path}", json={})
    assert response.status == 403
    assert b"disabled" in response.data


def inspect(lab):
    names = docker("ps", "--quiet", "--filter", f"label=com.docker.compose.project={lab.project}").split()
    found = json.loads(docker("inspect", *names))
    return {details["Config"]["Labels"]["com.docker.compose.service"]: details for details in found}


def test_a_neighbouring_container_reaches_only_the_web_ports(lab, running_job):
    """With a job running, since its ApplicationMaster opens three more ports."""
    settings = inspect(lab)["network"]["NetworkSettings"]
    assert {binding["HostIp"] for bindings in settings["Ports"].values() for binding in bindings} == {"127.0.0.1"}
    published = {int(port.removesuffix("/tcp")) for port in settings["Ports"]}

    sockets = [line.split() for line in lab.exec("sh", "-c", "cat /proc/net/tcp*").stdout.splitlines()]
    listening = {int(fields[1].split(":")[1], 16) for fields in sockets if fields[3] == "0A"}
    assert {8020, 9000, 8032, 9113} < listening
    ((network, address),) = ((name, details["IPAddress"]) for name, details in settings["Networks"].items())
    script = f'for port in "$@"; do (: <>/dev/tcp/{address}/$port) 2>/dev/null && echo $port; done; true'
    neighbour = ["run", "--rm", "--network", network, lab.environment["MRLAB_IMAGE"]]
    reached = docker(*neighbour, "bash", "-c", script, "-", *map(str, listening))
    assert set(map(int, reached.split())) == published


def test_only_the_client_is_root_or_sees_the_host(lab):
    for service, details in inspect(lab).items():
        from_host = [mount["Destination"] for mount in details["Mounts"] if mount["Type"] != "volume"]
        assert from_host == (["/lab"] if service == "client" else [])
        if service != "client":
            assert docker("exec", container(lab, service), "id", "-u") != "0\n"
