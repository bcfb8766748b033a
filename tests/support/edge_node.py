"""Uses mrlab as an engineer does on a cluster's edge node. A lab's `client` container stands in for that machine."""

import io
import secrets
import subprocess
import tarfile

from support.cluster import ended
from support.user import User

_PYTHON = "/tmp/venv/bin/python"


def install_mrlab(lab):
    install = f"python3 -m venv /tmp/venv && {_PYTHON} -m pip install --quiet /lab"
    lab.exec("bash", "-c", f"[ -x /tmp/venv/bin/mrlab ] || {{ {install}; }}")


class EdgeUser(User):
    """Runs `mrlab --on hadoop` in the container, in a copy of the user's folder."""

    def __init__(self, folder, lab):
        self.lab = lab
        self.home = f"/tmp/user-{secrets.token_hex(4)}"
        variables = {"MRLAB_ON": "hadoop", "MRLAB_CACHE": f"{self.home}/cache", "HADOOP_USER_NAME": "root"}
        super().__init__(folder, {**variables, "PYTHONPATH": "/lab/src", "PYTHONDONTWRITEBYTECODE": "1"})

    def start(self, *words, **variables):
        return self.start_command(_PYTHON, "-m", "mrlab", *words, **variables)

    def conf_with(self, commands):
        """Returns a copy of Hadoop's configuration folder, in which the commands have been run."""
        conf = f"{self.home}/conf"
        self.lab.exec("bash", "-ec", f'mkdir -p {conf}; cd {conf}; cp "$HADOOP_CONF_DIR"/* .; {commands}')
        return conf

    def start_command(self, *words, **variables):
        """The command's process id is left in the file `pid` in the home folder."""
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.add(self.folder, "work")
        unpack = self.lab.cluster.client_command(["bash", "-c", 'mkdir -p "$0" && tar -xmf - -C "$0"', self.home])
        subprocess.run(unpack, input=archive.getvalue(), check=True)
        settings = [f"{name}={value}" for name, value in {**self.environment, **variables}.items()]
        in_folder = ["bash", "-c", 'cd "$0/work" && echo $$ >../pid && exec "$@"', self.home]
        return subprocess.Popen(
            self.lab.cluster.client_command([*in_folder, "env", *settings, *words]),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )


class ScriptUser(EdgeUser):
    """Has this machine's mrlab write a --dry-run script, and runs that in the container, where no mrlab is."""

    def mrlab(self, *words, status=0, **variables):
        """The script shows Hadoop's own log, in which a stack trace is no fault."""
        return ended(self.start(*words, **variables), status)

    def start(self, *words, **variables):
        writer = User(self.folder, {"MRLAB_ON": "hadoop", "MRLAB_CACHE": str(self.folder.parent / "cache")})
        command = [*words[:2], "--dry-run", *words[2:]]
        script, _ = writer.start(*command).communicate()
        if not script:
            return writer.start(*command)  # The test is shown the refusal.
        self.write({"run.sh": script.encode()})
        return self.start_command("bash", "run.sh", **variables)
