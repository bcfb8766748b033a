"""mrlab never looks up the name localhost, for which Windows tries ::1 first and waits two seconds."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mrlab.connections import Connections
from mrlab.engines.hadoop.hdfs import WebHdfs
from mrlab.lab.health import examine
from mrlab.yarn import YarnClient


@pytest.fixture
def looked_up(monkeypatch):
    hosts, look_up = [], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: hosts.append(host) or look_up(host, *rest))
    return hosts


class Redirects(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/there" else 307)
        self.send_header("Location", f"http://LocalHost:{self.server.server_port}/there")
        self.send_header("Content-Length", "0")
        self.end_headers()


def test_an_address_and_a_redirect_both_lead_to_ipv4(looked_up):
    with HTTPServer(("127.0.0.1", 0), Redirects) as server, Connections() as http:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        response = http.request("GET", f"http://localhost:{server.server_port}/")
        server.shutdown()

    assert response.status == 200
    assert looked_up == ["127.0.0.1"] * 2


@pytest.mark.cluster
def test_the_clients_of_the_labs_daemons(lab, looked_up):
    assert examine(lab.cluster).hdfs
    assert "root" in WebHdfs(lab.hdfs_url, "root").names("/user")
    assert YarnClient(lab.yarn_url).metrics()

    assert set(looked_up) == {"127.0.0.1"}
