"""Asks Hadoop's daemons for their state over HTTP. The result is None for a daemon that does not answer."""

import json
from dataclasses import dataclass
from typing import Any

import urllib3

from mrlab.connections import Connections
from mrlab.lab.settings import FIRST_NODEMANAGER_PORT, HISTORY_PORT, YARN_PORT, LabSettings
from mrlab.yarn import YarnClient


@dataclass(frozen=True, kw_only=True)
class DataNode:
    worker: int
    address: str
    free: int
    retired: bool


@dataclass(frozen=True, kw_only=True)
class HdfsStatus:
    # This is the NameNode's explanation, or nothing when safe mode is off.
    safe_mode: str
    missing_blocks: int
    under_replicated_blocks: int
    used: int
    nodes: tuple[DataNode, ...]

    @property
    def free(self) -> int:
        """Gives the free bytes. The DataNodes share one disk, so their figures must not be added up."""
        return max((node.free for node in self.nodes), default=0)

    @property
    def out_of_disk(self) -> bool:
        return "Resources are low" in self.safe_mode


@dataclass(frozen=True, kw_only=True)
class NodeManager:
    worker: int
    state: str
    report: str


@dataclass(frozen=True, kw_only=True)
class Application:
    id: str
    name: str
    state: str
    percent: float
    url: str


@dataclass(frozen=True, kw_only=True)
class YarnStatus:
    nodes: tuple[NodeManager, ...]
    applications: tuple[Application, ...]


class Daemons:
    def __init__(self, settings: LabSettings) -> None:
        self._settings = settings

    def hdfs(self) -> HdfsStatus | None:
        hadoop = self._settings.hadoop
        found = self._get(hadoop.hdfs_port, "/jmx?qry=Hadoop:service=NameNode,name=NameNodeInfo")
        state = found and self._get(hadoop.hdfs_port, "/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState")
        if not (found and found["beans"] and state and state["beans"]):
            return None
        info = found["beans"][0]
        nodes = (
            DataNode(
                address=node["xferaddr"],
                worker=_worker(node["infoAddr"], hadoop.first_datanode_port),
                free=node["remaining"],
                retired=node["adminState"] == "Decommissioned",
            )
            for node in json.loads(info["LiveNodes"]).values()
        )
        return HdfsStatus(
            safe_mode=info["Safemode"],
            missing_blocks=info["NumberOfMissingBlocks"],
            under_replicated_blocks=state["beans"][0]["UnderReplicatedBlocks"],
            used=info["Used"],
            nodes=tuple(nodes),
        )

    def yarn(self) -> YarnStatus | None:
        yarn = YarnClient(self._settings.url(YARN_PORT))
        nodes = yarn.nodes("RUNNING,UNHEALTHY")
        if nodes is None or (applications := yarn.applications("SUBMITTED,ACCEPTED,RUNNING")) is None:
            return None
        return YarnStatus(
            nodes=tuple(
                NodeManager(
                    worker=_worker(node["nodeHTTPAddress"], FIRST_NODEMANAGER_PORT),
                    state=node["state"],
                    report=node["healthReport"],
                )
                for node in nodes
            ),
            applications=tuple(
                Application(
                    id=app["id"],
                    name=app["name"],
                    state=app["state"],
                    percent=app["progress"],
                    url=self._settings.link(f"{self._settings.url(YARN_PORT)}/cluster/app/{app['id']}"),
                )
                for app in applications
            ),
        )

    def history_answers(self) -> bool:
        return self._get(HISTORY_PORT, "/ws/v1/history/info") is not None

    def _get(self, usual_port: int, path: str) -> Any:
        try:
            with Connections(timeout=5, retries=False) as http:
                response = http.request("GET", self._settings.url(usual_port) + path)
            return response.json() if response.status == 200 else None
        except (urllib3.exceptions.HTTPError, ValueError):
            return None


def _worker(web_address: str, first_port: int) -> int:
    return int(web_address[-3:]) - first_port % 1000 + 1
