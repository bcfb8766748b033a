"""YARN's REST API. Every answer is optional: a real cluster may keep it behind a firewall or Kerberos."""

import re
from typing import Any

import urllib3


class Yarn:
    def __init__(self, url: str, user: str) -> None:
        self.url = url
        self._user = user
        self._http = urllib3.PoolManager(
            maxsize=4,
            headers={"Accept": "application/json"},
            timeout=urllib3.Timeout(connect=2, read=5),
            retries=urllib3.Retry(total=3, connect=0, read=0, raise_on_redirect=False),
        )

    def application(self, application: str) -> dict[str, Any] | None:
        return self._json(f"apps/{application}").get("app")

    def applications(self, query: str = "") -> list[dict[str, Any]]:
        return list((self._json(f"apps?{query}").get("apps") or {}).get("app", []))

    def attempts(self, application: str) -> list[dict[str, Any]]:
        attempts = (self._json(f"apps/{application}/appattempts").get("appAttempts") or {}).get("appAttempt", [])
        return sorted(attempts, key=lambda attempt: attempt["id"])

    def metrics(self) -> dict[str, Any]:
        return dict(self._json("metrics").get("clusterMetrics", {}))

    def kill(self, application: str) -> bool:
        """Whether the application is gone or going."""
        url = f"{self.url}/ws/v1/cluster/apps/{application}/state?user.name={self._user}"
        response = self._request("PUT", url, json={"state": "KILLED"})
        return response is not None and response.status in (200, 202, 404)

    def node_addresses(self) -> dict[str, str]:
        """Each NodeManager's web address, by its id."""
        nodes = (self._json("nodes").get("nodes") or {}).get("node", [])
        return {node["id"]: node["nodeHTTPAddress"] for node in nodes if node.get("nodeHTTPAddress")}

    def read_log(self, node_address: str, application: str, container: str, name: str, last_bytes: int) -> str:
        """The plain file outlasts the REST API's knowledge of it, but only where logs lie in their default folder."""
        node = f"{self.url.partition(':')[0]}://{node_address}"
        plain = f"{node}/logs/userlogs/{application}/{container}/{name}"
        response = self._request("HEAD", plain, headers={})
        if response is not None and response.status == 200:
            start = max(0, int(response.headers.get("Content-Length", 0)) - last_bytes)
            response = self._request("GET", plain, headers={"Range": f"bytes={start}-"} if start else {})
            return response.data.decode(errors="replace") if response is not None and response.status < 300 else ""
        url = f"{node}/ws/v1/node/containers/{container}/logs/{name}?size=-{last_bytes}"
        response = self._request("GET", url, headers={"Accept": "text/plain"})
        text = response.data.decode(errors="replace") if response is not None and response.status == 200 else ""
        body = re.search(r"^LogContents:\n(.*?)\n?^End of LogType:", text, re.MULTILINE | re.DOTALL)
        return body[1] if body else ""

    def _json(self, path: str) -> dict[str, Any]:
        response = self._request("GET", f"{self.url}/ws/v1/cluster/{path}")
        try:
            return dict(response.json()) if response is not None and response.status == 200 else {}
        except ValueError:
            return {}

    def _request(self, method: str, url: str, **options: Any) -> urllib3.BaseHTTPResponse | None:
        try:
            return self._http.request(method, url, **options)
        except urllib3.exceptions.HTTPError:
            return None
