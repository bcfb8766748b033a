"""Turns the part files that only Hadoop can read into text: SequenceFiles, and those of its native codecs."""

import re
from collections.abc import Sequence
from pathlib import Path

from mrlab.engines.hadoop.cluster import Cluster, LabCluster
from mrlab.model.errors import MrlabError
from mrlab.model.job import ShippedFile
from mrlab.streaming_rules.codecs import codec_of

_SEQUENCE_FILE = b"SEQ\x06"
_NATIVE_CODECS = (".snappy", ".lz4", ".zst", ".lzo")
# A jar may have a lib/ of its own. `hadoop fs -text` prints a NullWritable as (null), which the lab's class does not.
_PRINT = """\
for jar in *.jar; do jar xf "$jar" lib 2>/dev/null || true; done
export HADOOP_CLASSPATH="$PWD/*:$PWD/lib/*${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}"
exec hadoop "${@:2}" "file://$PWD/$1"
"""


def needs_hadoop_to_read(part: Path) -> bool:
    with part.open("rb") as file:
        return file.read(len(_SEQUENCE_FILE)) == _SEQUENCE_FILE or part.suffix in _NATIVE_CODECS


def convert_to_text(part: Path, text: Path, jars: Sequence[Path], cluster: Cluster) -> Path:
    """Writes `text` and returns it. `jars` hold the job's own Writables."""
    if part.name.endswith("-index") and part.with_name(f"{part.name.removesuffix('index')}data").exists():
        text.touch()  # The index of a MapFile only repeats some of its keys.
        return text
    name = f"part{part.suffix if part.suffix in _NATIVE_CODECS else ''}"
    files = [ShippedFile(part, name), *(ShippedFile(jar, f"{at}.jar") for at, jar in enumerate(dict.fromkeys(jars)))]
    printer = ["mrlab.PartText"] if isinstance(cluster, LabCluster) else ["fs", "-text"]
    status, printed = cluster.shell.run(["bash", "-c", _PRINT, "mrlab", name, *printer], files, text)
    if status:
        reason = "\n".join(f"  {line}" for line in printed.splitlines()[:8])
        raise MrlabError(
            f"The job succeeded, but Hadoop cannot read its {part.name} back:\n{reason}",
            "A Writable needs a constructor with no arguments, and a readFields() that reads what write() wrote.",
        )
    return text


def printing_command(folder: str, copy: Path, files: Sequence[Path]) -> list[str]:
    """Returns the command that would print these files of a folder in HDFS, which `copy` holds."""
    is_plain = not any(needs_hadoop_to_read(copy / file) or codec_of(file) for file in files)
    patterns = {re.sub(r"-(?:[mr]-)?\d{5}.*", "-*", file.as_posix()) for file in files}
    return [
        "hadoop",
        "fs",
        "-cat" if is_plain else "-text",
        *(f"{folder}/{each}" for each in sorted(patterns) or ["part-*"]),
    ]
