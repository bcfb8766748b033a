"""Stands in for `sh -c 'A | B'` on Windows, as `python pipeline.py COMMAND_LINE…`. It imports nothing of mrlab."""

import subprocess
import sys


def run(command_lines: list[str]) -> int:
    """As in sh, the status is the last command's."""
    processes: list[subprocess.Popen[bytes]] = []
    for number, line in enumerate(command_lines, 1):
        source = processes[-1].stdout if processes else sys.stdin.buffer
        sink = sys.stdout.buffer if number == len(command_lines) else subprocess.PIPE
        processes.append(subprocess.Popen(line, stdin=source, stdout=sink, stderr=sys.stderr.buffer))
        # A writer learns that its reader has ended only if nobody else holds the pipe.
        if source:
            source.close()
    statuses = [process.wait() for process in processes]
    return statuses[-1]


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
