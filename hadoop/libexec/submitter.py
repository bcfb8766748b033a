"""Runs a command in the `submitter` service for a container of the lab, which cannot use `docker exec`.

With no arguments, this is the service. With a command, it has the service run that command on this process's standard
input, output and error, and exits with its status.
"""

import json
import os
import socket
import socketserver
import subprocess
import sys

# An abstract socket, which exists only in the lab's network namespace.
ADDRESS = "\0mrlab-submitter"


class CommandHandler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        _, streams, _, _ = socket.recv_fds(self.request, 1, 3)
        stdin, stdout, stderr = streams
        # The shell reports a missing command and a signal as `docker exec` does.
        command = ["sh", "-c", '"$@"', "sh", *json.loads(self.rfile.readline())]
        self.wfile.write(b"%d" % subprocess.call(command, stdin=stdin, stdout=stdout, stderr=stderr))


class Service(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    request_queue_size = 64


def submit(command: list[str]) -> int:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(ADDRESS)
        except ConnectionRefusedError:
            sys.exit("The lab's submitter is not running. Run `mrlab up` on the host.")
        socket.send_fds(connection, [b"\n"], [0, 1, 2])
        connection.sendall(json.dumps(command).encode() + b"\n")
        return int(connection.recv(8) or os.EX_UNAVAILABLE)


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(submit(sys.argv[1:]))
    Service(ADDRESS, CommandHandler).serve_forever()
