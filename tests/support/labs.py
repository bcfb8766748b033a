"""Labs for the tests that start, stop or disturb one, and stand-ins for the machine around them."""

import socket
from contextlib import contextmanager

from filelock import FileLock
from support.cluster import HDFS_PAGE, docker, run

from mrlab.lab.choices import Choice, remember
from mrlab.lab.lifecycle import lock_file
from mrlab.testing import HadoopLab

_SYSTEM_ACCOUNTS = ["root:x:0:0::/root:/bin/bash", "sync:x:4:65534::/bin:/bin/sync", "nobody:x:65534:65534::/:/bin/sh"]
ANN, BOB = "ann:x:1000:1000::/absent/ann:/bin/bash", "bob:x:1001:1001::/absent/bob:/bin/zsh"


class UnstartedLab(HadoopLab):
    """Has a name and ports of its own, and is removed afterwards. The test itself starts it."""

    def _launch(self):
        pass

    def stop(self):
        super().stop()
        docker("volume", "rm", "--force", f"{self.project}-launcher")


@contextmanager
def lab_with_a_taken_port(prefix):
    """Gives an unstarted lab that usually has this prefix. Its `port_holder` has one of those ports until closed.

    Use a prefix from 61 on, which no outgoing connection takes. The next one is kept free for the lab to move to.
    """
    with (
        FileLock(lock_file(f"ports-{prefix}")),
        FileLock(lock_file(f"ports-{prefix + 1}")),
        UnstartedLab() as lab,
        socket.create_server(("127.0.0.1", prefix * 1000 + int(HDFS_PAGE))) as lab.port_holder,
    ):
        remember(lab.cluster.requested, Choice.PORT_PREFIX, str(prefix))
        yield lab


def ide_variables(lab):
    """The lab's variables, with a port of its own in place of 9000."""
    return {**lab.environment, "MRLAB_IDE_PORT": lab.environment["MRLAB_PORT_PREFIX"] + "000"}


def java_on_the_host(lab, user, *words, source=""):
    """Runs Java on the host's network, with Hadoop's own jars and none of the lab's settings."""
    script = """cd /tmp; printf %s "$0" >Hello.java; echo '<configuration/>' >core-site.xml
        share=$HADOOP_HOME/share/hadoop
        exec java -XX:TieredStopAtLevel=1 -cp "$(printf %s: $share/{common,hdfs,common/lib}/*-*.jar)." "$@" """
    options = ["--rm", "--network", "host", "--env", f"HADOOP_USER_NAME={user}", lab.environment["MRLAB_IMAGE"]]
    return run("docker", "run", *options, "bash", "-c", script, source, *words).stdout


def write_command(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).unlink(missing_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def pretend_accounts(folder, accounts, password="!"):
    """Puts a `getent` in the folder that knows these accounts, so that no test adds one to the machine."""
    lines = "\n".join([*_SYSTEM_ACCOUNTS, *accounts])
    write_command(folder, "getent", f"[ $1 = shadow ] && echo \"$2\"':{password}:' || echo '{lines}' | grep \"^$2\"")
