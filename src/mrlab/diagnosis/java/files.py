"""A file, a folder, a file system or a codec that the job's code names is not there."""

import posixpath
import re
import shlex

from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.rules.hadoop import HADOOP_3_HAS_IT
from mrlab.diagnosis.source import SourceLine
from mrlab.model.failure import Failure

_CODECS = {"snappy": "Snappy", "lz4": "LZ4", "zstandard": "Zstandard", "zstd": "Zstandard", "lzo": "LZO"}
_PACKAGE = "org.apache.hadoop.io.compress"


def absent_codec(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(
        r"(?i)native.(snappy|lz4|zstandard|lzo) library not available|UnsatisfiedLinkError: .*(snappy|lz4|zstd)"
        r"|(?:codec |Class )\S*\.(lzo)p?Codec (?:was )?not found|doesn't work with (Gzip)Codec without native"
    )
    if not found:
        return None
    word = next(filter(None, found.groups())).lower()
    name = _CODECS.get(word, "gzip inside a SequenceFile")
    cause = f"This Hadoop has no {name} codec, which needs a native library."
    other_way = f" {HADOOP_3_HAS_IT}" if word in ("snappy", "lz4") else ""
    if evidence.called(r"RecordReader\.(initialize|<init>)$"):
        advice = "The input is compressed with it. Unpack the files first, or compress them with gzip or bzip2."
        return evidence.failure(cause, advice + other_way)
    plain = evidence.called(r"\.(IFile|SequenceFile)\$|\$MapOutputBuffer\.") or word == "gzip"
    line = evidence.driver_line(rf"(?i)(?<!import ){word[:3]}\w*Codec(\.class|\")")
    return evidence.failure(
        cause,
        f"Name {_PACKAGE}.{'DefaultCodec' if plain else 'GzipCodec'} in its place, or turn compression off.{other_way}",
        line,
    )


def missing_file(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(
        r"FileNotFoundException: (?:(?P<local>.*) \(No such file or directory\)"
        r"|File does not exist: (?P<hdfs>\S+)|File (?P<listed>\S+) does not exist)|NoSuchFileException: (?P<nio>.*)"
    )
    if not found or not evidence.own_frames:
        return None
    address = next(filter(None, found.groups()))
    if found["local"] or found["nio"] or address.startswith("file:"):
        return _missing_local_file(evidence, address.removeprefix("file:"))
    path = re.sub(r"^hdfs://[^/]*|#.*", "", address)  # A cache file's address may end in the name of its link.
    folder, name = posixpath.split(path)
    cause, line = f"{path} does not exist in HDFS.", None
    if evidence.called(r"\.ClientDistributedCacheManager\.|\.JobResourceUploader\."):
        cause = f"{cause} The driver adds it to the distributed cache."
        line = _line_naming(evidence, name) or evidence.driver_line(r"\.(add|set)Cache(File|Archive)s?\(")
    if name.startswith("part-"):
        advice = f"See which files the earlier job wrote, with `{shlex.join(['hadoop', 'fs', '-ls', folder])}`."
    else:
        commands = (shlex.join(["hadoop", "fs", *words]) for words in (["-mkdir", "-p", folder], ["-put", name, path]))
        advice = (
            f"On the lab, put {name} in the job's folder or name it with --file, and the job finds it at that path. "
            f"On another cluster, run `{' && '.join(commands)}`."
        )
    if evidence.who == "driver" and not (line or evidence.incident.application or name.startswith("part-")):
        advice += f' If it is the job\'s input, add input_at = "{path}" to the step in job.toml.'
    return evidence.failure(cause, advice, line)


def _missing_local_file(evidence: JavaEvidence, path: str) -> Failure:
    name = re.split(r"[/\\]", path)[-1]
    cause = f"The {evidence.who} opened {path} on its own disk, where there is no such file."
    if re.match(r"[A-Za-z]:[\\/]", path):
        cause = f"The {evidence.who} opened {path}, which is on your Windows drive. The job runs on Linux."
    links = [found[1] for _, found in evidence.sources.matches(rf'{re.escape(name)}#([^"]+)"')]
    is_cached = evidence.sources.matches(r"\.addCacheFile\(") and evidence.who != "driver"
    if links or name in (file.name for file in evidence.step.files):
        advice = f'Open it as "{links[0] if links else name}", the name that it has in each task\'s folder.'
    elif is_cached and name != path:
        advice = f'A file of the distributed cache lies in each task\'s folder. Open it by its name alone, "{name}".'
    elif path.startswith("hdfs:"):
        advice = "java.io cannot read HDFS. Open the file with FileSystem.get(conf).open(new Path(…))."
    else:
        advice = f'{evidence.context.how_to_ship(name)} Open it by its name alone, "{name}".'
    return evidence.failure(cause, advice)


def _line_naming(evidence: JavaEvidence, name: str) -> SourceLine | None:
    return evidence.driver_line(rf'"[^"\n]*(?<![\w.-]){re.escape(name)}/?(#[^"\n]*)?"')


def foreign_file_system(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(
        r"Wrong FS: hdfs://([^/\s,]+)|Call From \S+ to (\S+) failed on|UnknownHostException: ([\w.-]+)"
    )
    host = next(filter(None, found.groups())) if found else ""
    naming = evidence.sources.matches(rf"hdfs://{re.escape(host)}[:\d]*", evidence.main_file) if host else []
    if not naming:
        return None
    line, address = naming[0][0], naming[0][1][0]
    return evidence.failure(
        f"The job's code names the file system {address}, which is not this cluster's.",
        f"Take {address} off the front of paths, and remove any conf.set that names it.",
        line,
    )


def closed_file_system(evidence: JavaEvidence) -> Failure | None:
    if not evidence.said(r"IOException: Filesystem closed"):
        return None
    names = [found[1] for _, found in evidence.sources.matches(r"\bFileSystem\s+(\w+)\s*[=;]")]
    closing = (
        evidence.sources.matches(rf"\b(?:{'|'.join(names)})\.close\(\)|\btry\s*\(\s*FileSystem\b") if names else []
    )
    return evidence.failure(
        "The job's code closed the FileSystem, which Hadoop shares with it and still needs.",
        "Remove the FileSystem's close(), or take it out of `try (…)`. Close only the streams that you open.",
        closing[0][0] if len(closing) == 1 else None,
    )


def output_exists(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"Output directory (?:hdfs://[^/]*)?(\S+) already exists")
    if not found:
        return None
    cause = f"The output folder {found[1]} already exists, and Hadoop never writes into one that does."
    deleting = "delete it before the job starts: `path.getFileSystem(conf).delete(path, true);`."
    if making := evidence.driver_line(r"\.mkdirs\("):
        return evidence.failure(cause, "Remove that call if it makes this folder, since Hadoop does so itself.", making)
    line = _line_naming(evidence, posixpath.basename(found[1]))
    if evidence.incident.application and not line:
        advice = "An earlier job of this driver may have written it. Give each job a folder of its own, or " + deleting
        return evidence.failure(cause, advice)
    return evidence.failure(cause, f"Name a new folder, or if nothing in it is needed, {deleting}", line)
