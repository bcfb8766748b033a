"""Reads Hadoop's job properties, under their current and their old names."""

import re
from collections.abc import Iterator, Mapping

from mrlab.model.errors import UsageError

# These are the old names that bear on a job. Hadoop translates the rest itself, and the local engine reads none of
# them.
OLD_NAMES = {
    "dfs.block.size": "dfs.blocksize",
    "fs.default.name": "fs.defaultFS",
    "io.sort.factor": "mapreduce.task.io.sort.factor",
    "io.sort.mb": "mapreduce.task.io.sort.mb",
    "io.sort.spill.percent": "mapreduce.map.sort.spill.percent",
    "job.local.dir": "mapreduce.job.local.dir",
    "key.value.separator.in.input.line": "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
    "map.input.file": "mapreduce.map.input.file",
    "map.input.length": "mapreduce.map.input.length",
    "map.input.start": "mapreduce.map.input.start",
    "map.output.key.field.separator": "mapreduce.map.output.key.field.separator",
    "mapred.cache.archives": "mapreduce.job.cache.archives",
    "mapred.cache.files": "mapreduce.job.cache.files",
    "mapred.compress.map.output": "mapreduce.map.output.compress",
    "mapred.input.dir": "mapreduce.input.fileinputformat.inputdir",
    "mapred.input.dir.recursive": "mapreduce.input.fileinputformat.input.dir.recursive",
    "mapred.input.pathFilter.class": "mapreduce.input.pathFilter.class",
    "mapred.job.id": "mapreduce.job.id",
    "mapred.job.map.memory.mb": "mapreduce.map.memory.mb",
    "mapred.job.name": "mapreduce.job.name",
    "mapred.job.priority": "mapreduce.job.priority",
    "mapred.job.queue.name": "mapreduce.job.queuename",
    "mapred.job.reduce.memory.mb": "mapreduce.reduce.memory.mb",
    "mapred.line.input.format.linespermap": "mapreduce.input.lineinputformat.linespermap",
    "mapred.linerecordreader.maxlength": "mapreduce.input.linerecordreader.line.maxlength",
    "mapred.map.child.env": "mapreduce.map.env",
    "mapred.map.child.java.opts": "mapreduce.map.java.opts",
    "mapred.map.max.attempts": "mapreduce.map.maxattempts",
    "mapred.map.output.compression.codec": "mapreduce.map.output.compress.codec",
    "mapred.map.tasks": "mapreduce.job.maps",
    "mapred.map.tasks.speculative.execution": "mapreduce.map.speculative",
    "mapred.mapoutput.key.class": "mapreduce.map.output.key.class",
    "mapred.mapoutput.value.class": "mapreduce.map.output.value.class",
    "mapred.max.map.failures.percent": "mapreduce.map.failures.maxpercent",
    "mapred.max.reduce.failures.percent": "mapreduce.reduce.failures.maxpercent",
    "mapred.max.split.size": "mapreduce.input.fileinputformat.split.maxsize",
    "mapred.min.split.size": "mapreduce.input.fileinputformat.split.minsize",
    "mapred.output.compress": "mapreduce.output.fileoutputformat.compress",
    "mapred.output.compression.codec": "mapreduce.output.fileoutputformat.compress.codec",
    "mapred.output.compression.type": "mapreduce.output.fileoutputformat.compress.type",
    "mapred.output.dir": "mapreduce.output.fileoutputformat.outputdir",
    "mapred.output.key.class": "mapreduce.job.output.key.class",
    "mapred.output.key.comparator.class": "mapreduce.job.output.key.comparator.class",
    "mapred.output.value.class": "mapreduce.job.output.value.class",
    "mapred.output.value.groupfn.class": "mapreduce.job.output.group.comparator.class",
    "mapred.reduce.child.env": "mapreduce.reduce.env",
    "mapred.reduce.child.java.opts": "mapreduce.reduce.java.opts",
    "mapred.reduce.max.attempts": "mapreduce.reduce.maxattempts",
    "mapred.reduce.slowstart.completed.maps": "mapreduce.job.reduce.slowstart.completedmaps",
    "mapred.reduce.tasks": "mapreduce.job.reduces",
    "mapred.reduce.tasks.speculative.execution": "mapreduce.reduce.speculative",
    "mapred.skip.map.max.skip.records": "mapreduce.map.skip.maxrecords",
    "mapred.skip.on": "mapreduce.job.skiprecords",
    "mapred.skip.reduce.max.skip.groups": "mapreduce.reduce.skip.maxgroups",
    "mapred.task.id": "mapreduce.task.attempt.id",
    "mapred.task.is.map": "mapreduce.task.ismap",
    "mapred.task.partition": "mapreduce.task.partition",
    "mapred.task.timeout": "mapreduce.task.timeout",
    "mapred.text.key.comparator.options": "mapreduce.partition.keycomparator.options",
    "mapred.text.key.partitioner.options": "mapreduce.partition.keypartitioner.options",
    "mapred.textoutputformat.separator": "mapreduce.output.textoutputformat.separator",
    "mapred.tip.id": "mapreduce.task.id",
    "mapred.work.output.dir": "mapreduce.task.output.dir",
    "mapred.working.dir": "mapreduce.job.working.dir",
    "mapreduce.job.counters.limit": "mapreduce.job.counters.max",
    "min.num.spills.for.combine": "mapreduce.map.combine.minspills",
    "user.name": "mapreduce.job.user.name",
}

# This is what Java's String.trim removes.
BLANKS = "".join(map(chr, range(33)))

_REFERENCE = re.compile(r"\$\{([^}$ ]+)\}")
_MAX_EXPANSIONS = 20


def canonical(name: str) -> str:
    """Returns the current name of a property."""
    name = name.strip(BLANKS)
    return OLD_NAMES.get(name, name)


def java_long(text: str) -> int | None:
    """Returns the number, if Java's Long.parseLong takes this text."""
    if (match := re.fullmatch(r"([+-]?)0*(\d{1,19})", text)) is None:
        return None
    number = int(match[1] + match[2])
    return number if -(2**63) <= number < 2**63 else None


def check_storable(settings: Mapping[str, str]) -> None:
    """Refuses control characters, which Hadoop cannot read back from the XML in which tasks get their settings."""
    for name, value in settings.items():
        if bad := re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f]", name + value):
            raise UsageError(
                f"The setting {name!r} holds the control character {bad[0]!r}, which makes Hadoop fail the job.",
                "Let your scripts turn that character into a tab, or another that can be printed.",
            )


class JobConf(Mapping[str, str]):
    """Gives properties as a task reads them: `${name}` is expanded, and an empty value counts as absent."""

    def __init__(self, properties: Mapping[str, str]) -> None:
        check_storable(properties)
        self._raw = {canonical(name): value for name, value in properties.items() if value}

    def __getitem__(self, name: str) -> str:
        return self.expand(self._raw[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._raw)

    def __len__(self) -> int:
        return len(self._raw)

    def expand(self, text: str) -> str:
        """Expands each `${name}`. As in Hadoop, it stops at the first name that has no value."""
        expanded = text
        for _ in range(_MAX_EXPANSIONS):
            match = _REFERENCE.search(expanded)
            if match is None or (value := self._raw.get(canonical(match[1]))) is None:
                return expanded
            expanded = expanded[: match.start()] + value + expanded[match.end() :]
        raise UsageError(
            f"The property value {text!r} needs more than {_MAX_EXPANSIONS} expansions of ${{…}}.",
            "Look for a property that refers to itself.",
        )

    def timeout_seconds(self) -> float:
        return self.integer("mapreduce.task.timeout", 600_000) / 1000

    def integer(self, name: str, default: int) -> int:
        text = self.get(name, str(default)).strip(BLANKS)
        if re.fullmatch(r"-?0[xX][0-9a-fA-F]{1,15}", text):
            return int(text, 16)
        if (number := java_long(text)) is None:
            raise UsageError(f"{name} must be a whole number, not {text!r}.")
        return number

    def fraction(self, name: str, default: float) -> float:
        text = self.get(name, str(default))
        try:
            if 0 < float(text) <= 1:
                return float(text)
        except ValueError:
            pass
        raise UsageError(f"{name} must be a number above 0 and at most 1, not {text!r}.")

    def flag(self, name: str, default: bool) -> bool:
        """Reads a boolean. Any word but true and false gives the default."""
        return {"true": True, "false": False}.get(self.get(name, "").strip(BLANKS).lower(), default)

    def separator(self, name: str) -> bytes:
        return self.get(name, "\t").encode(errors="replace")
