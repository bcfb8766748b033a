"""Runs an mrjob `mapper_raw` step in a map task, as `python3 mrlab_raw_mapper.py SCRIPT ARGUMENTS…`.

Each line of input names a shipped file or folder, and the address that it came from.
The script runs once for each file.
"""

import bz2
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def map_file(file: Path, address: str) -> None:
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        if file.suffix in (".gz", ".bz2"):  # mrjob hands these over unpacked.
            packed, file = file, Path(scratch, file.stem)
            with (gzip.open if packed.suffix == ".gz" else bz2.open)(packed) as source, file.open("wb") as target:
                shutil.copyfileobj(source, target)
        status = subprocess.call([sys.executable, *sys.argv[1:], str(file), address], stdin=subprocess.DEVNULL)
    if status:
        print("mapper_raw was reading", address, file=sys.stderr)
        sys.exit(status if status > 0 else 128 - status)


def main() -> None:
    for line in sys.stdin.readlines():
        # Hadoop puts the line's offset and a tab before it.
        name, address = json.loads(line.rpartition("\t")[2])
        if not Path(name).is_dir():
            map_file(Path(name), address)
        for file in sorted(Path(name).rglob("*")):
            inside = file.relative_to(name).parts
            if file.is_file() and not any(part.startswith(("_", ".")) for part in inside):
                map_file(file, "/".join([address.rstrip("/"), *inside]))


if __name__ == "__main__":
    main()
