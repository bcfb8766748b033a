"""Works out what a step asks for, and refuses by name whatever the local engine does not implement."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from mrlab.engines.local.conditions import Conditions
from mrlab.model.errors import UsageError
from mrlab.model.job import REDUCES, JavaStep, Step, StreamingStep
from mrlab.streaming_rules import codecs
from mrlab.streaming_rules.commands import split_command
from mrlab.streaming_rules.keys import KeyField, KeyRules, parse_key_fields
from mrlab.streaming_rules.lines import LineFormat
from mrlab.streaming_rules.properties import BLANKS, JobConf, check_storable
from mrlab.streaming_rules.reading import InputFormat

MOST_TASKS = 100_000

_MAPRED = "org.apache.hadoop.mapred."
_TEXT = "org.apache.hadoop.io.Text"
_COMPARATORS = (
    _MAPRED + "lib.KeyFieldBasedComparator",
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
)
_OPTIONS = ("-inputformat", "-outputformat", "-io", "-lazyOutput", "-verbose", "-debug", "-background")

# These are properties that can change the result, each with the only values that the engine honours.
_LIMITED = {
    **dict.fromkeys(
        ["stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output"], ("text",)
    ),
    **dict.fromkeys(["mapred.mapper.new-api", "mapred.reducer.new-api", "mapreduce.job.skiprecords"], ("false",)),
    **dict.fromkeys(["mapreduce.map.failures.maxpercent", "mapreduce.reduce.failures.maxpercent"], ("0",)),
    **dict.fromkeys(["mapreduce.map.skip.maxrecords", "mapreduce.reduce.skip.maxgroups"], ("0",)),
    **dict.fromkeys(["mapreduce.map.output.key.class", "mapreduce.map.output.value.class"], (_TEXT,)),
    **dict.fromkeys(["mapreduce.job.output.key.class", "mapreduce.job.output.value.class"], (_TEXT,)),
    # As a grouping comparator it groups equal keys, just as the default does.
    "mapreduce.job.output.group.comparator.class": _COMPARATORS,
    "mapreduce.job.combiner.group.comparator.class": _COMPARATORS,
    "mapreduce.job.output.key.comparator.class": (*_COMPARATORS, _TEXT + "$Comparator"),
    "mapreduce.map.output.compress.codec": tuple(codecs.BY_CLASS),
    "mapreduce.framework.name": ("yarn",),
    "map.sort.class": ("org.apache.hadoop.util.QuickSort",),
    **dict.fromkeys(
        [
            "io.compression.codecs",
            "mapred.map.runner.class",
            "mapred.output.committer.class",
            "mapreduce.input.fileinputformat.inputdir",
            "mapreduce.input.pathFilter.class",
            "mapreduce.job.cache.archives",
            "mapreduce.job.cache.files",
            "mapreduce.job.combine.class",
            "mapreduce.job.inputformat.class",
            "mapreduce.job.map.class",
            "mapreduce.job.map.output.collector.class",
            "mapreduce.job.outputformat.class",
            "mapreduce.job.partitioner.class",
            "mapreduce.job.reduce.class",
            "mapreduce.job.reduce.shuffle.consumer.plugin.class",
            "stream.io.identifier.resolver.class",
            "tmparchives",
            "tmpfiles",
        ],
        (),
    ),
}


class Builtin(Enum):
    """The Java classes that the engine stands in for."""

    IDENTITY = auto()
    AGGREGATE = auto()


# This is a command line, or a built-in.
Program = str | Builtin


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Everything that decides how one step runs."""

    step: StreamingStep
    conditions: Conditions
    conf: JobConf
    mapper: Program
    combiner: Program | None
    reducer: Program
    input: InputFormat
    keys: KeyRules
    # `reduce_input` stands between key and value for a combiner or a reducer. `reduce_output` cuts the lines that they
    # write.
    reduce_input: bytes
    reduce_output: LineFormat
    output_separator: bytes
    output_codec: codecs.Codec | None
    # This is why Hadoop fails on the first record that a mapper writes, if it does.
    type_mismatch: str = ""


def make_plan(step: Step, conditions: Conditions) -> Plan:
    if isinstance(step, JavaStep):
        raise _unsupported(f"the Java step {step.main}")
    if conditions.reducers and step.has_free_reducers:
        step = replace(step, properties={**step.properties, REDUCES: str(conditions.reducers)})
    conf = JobConf(step.properties)
    check_storable(step.environment)
    _check_support(step, conf)
    reducers = 0 if step.reducer == "NONE" else step.reducers
    if reducers > MOST_TASKS:
        raise UsageError(f"{reducers:,} reducers are more than the local engine's limit of {MOST_TASKS:,}.")
    mapper = _program(step, conf, "mapper", step.mapper) or Builtin.IDENTITY
    reducer = (_program(step, conf, "reducer", step.reducer) if reducers else None) or Builtin.IDENTITY
    combiner = _program(step, conf, "combiner", step.combiner) if reducers else None
    plan = Plan(
        step=step,
        conditions=conditions,
        conf=conf,
        mapper=mapper,
        combiner=reducer if reducer is Builtin.AGGREGATE else combiner,
        reducer=reducer,
        input=_input_format(step, conf),
        keys=_key_rules(step, conf, reducers),
        reduce_input=conf.separator("stream.reduce.input.field.separator"),
        reduce_output=_line_format(conf, "reduce"),
        output_separator=conf.separator("mapreduce.output.textoutputformat.separator"),
        output_codec=_output_codec(conf),
    )
    return _with_identity_mapper(plan) if mapper is Builtin.IDENTITY else plan


def _unsupported(what: str) -> UsageError:
    return UsageError(f"The local engine does not implement {what}.", "Run it on real Hadoop with --on lab.")


def _check_support(step: StreamingStep, conf: JobConf) -> None:
    for address in step.remote_files.values():
        raise UsageError(
            f"{address} lies on a cluster, and the local engine reads this machine's files.",
            "Run the job with --on lab or --on hadoop, or fetch the file with `hadoop fs -get`.",
        )
    for option, value in step.options.items():
        if (
            option not in _OPTIONS
            or (option == "-io" and (value or "").lower() != "text")
            or (option == "-outputformat" and value != _MAPRED + "TextOutputFormat")
        ):
            raise _unsupported(f"{option} {value or ''}".rstrip())
    for name, honoured in _LIMITED.items():
        if name in conf and conf[name].strip(BLANKS) not in honoured:
            raise _unsupported(f"{name}={conf[name]}")


def _program(step: StreamingStep, conf: JobConf, role: str, command: str | None) -> Program | None:
    java_class = None if command else conf.get(f"mapred.{role}.class")
    if (command := command or java_class) is None:
        return None
    if command == _MAPRED + ("lib.IdentityMapper" if role == "mapper" else "lib.IdentityReducer"):
        return Builtin.IDENTITY
    if role == "reducer" and command.lower() == "aggregate":
        return Builtin.AGGREGATE
    # There is no Java to ask, so a class is recognised by its spelling. `mapper.R` is a script, unless a jar may hold
    # such a class.
    package = r"(\w+\.)*" if step.libjars else r"(\w+\.){2,}"
    shipped = any(file.name == command for file in step.files)
    if java_class or (re.fullmatch(package + r"[A-Z][\w$]*", command) and not shipped):
        raise _unsupported(f"the Java {role} {command}")
    if not split_command(command):
        raise UsageError(f"The {role}'s command is empty.")
    return command


def _line_format(conf: JobConf, phase: str) -> LineFormat:
    fields = conf.integer(f"stream.num.{phase}.output.key.fields", 1)
    return LineFormat(conf.separator(f"stream.{phase}.output.field.separator"), max(fields, 1))


def _input_format(step: StreamingStep, conf: JobConf) -> InputFormat:
    given = step.options.get("-inputformat") or "TextInputFormat"
    name = given.removeprefix(_MAPRED)
    if name not in ("TextInputFormat", "KeyValueTextInputFormat") and given != _MAPRED + "lib.NLineInputFormat":
        raise _unsupported(f"-inputformat {given}")
    with_key = not conf.flag("stream.map.input.ignoreKey", name == "TextInputFormat")
    form = InputFormat(key_separator=conf.separator("stream.map.input.field.separator") if with_key else None)
    if (limit := "mapreduce.input.linerecordreader.line.maxlength") in conf:
        form = replace(form, length_limit=conf.integer(limit, 0))
    if name == "KeyValueTextInputFormat":
        separator = conf.get("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t")
        return replace(form, key_value=LineFormat(bytes([ord(separator[0]) & 0xFF])))
    if name == "lib.NLineInputFormat":
        lines = conf.integer("mapreduce.input.lineinputformat.linespermap", 1)
        return replace(form, lines_per_split=lines if lines > 0 else 2**63)
    if (delimiter := "textinputformat.record.delimiter") in conf:
        return replace(form, delimiter=conf.separator(delimiter))
    return form


def _key_rules(step: StreamingStep, conf: JobConf, reducers: int) -> KeyRules:
    rules = KeyRules(
        map_output=_line_format(conf, "map"),
        reducers=reducers,
        field_separator=conf.separator("mapreduce.map.output.key.field.separator"),
    )
    if reducers and conf.get("mapreduce.job.output.key.comparator.class", "").strip(BLANKS) in _COMPARATORS:
        options = conf.get("mapreduce.partition.keycomparator.options", "")
        rules = replace(rules, sort_fields=parse_key_fields(options))
    partitioner = step.partitioner or conf.get("mapred.partitioner.class", "").strip(BLANKS)
    if partitioner in ("", _MAPRED + "lib.HashPartitioner"):
        return rules
    if partitioner.endswith("KeyFieldBasedPartitioner") and not step.libjars:
        if partitioner != (known := _MAPRED + "lib.KeyFieldBasedPartitioner"):
            raise UsageError(f"Hadoop Streaming cannot use -partitioner {partitioner}.", f"Write {known}.")
    elif partitioner != _MAPRED + "lib.KeyFieldBasedPartitioner":
        raise _unsupported(f"-partitioner {partitioner}")
    fields: tuple[KeyField, ...] = ()
    if "num.key.fields.for.partition" in conf:
        count = conf.integer("num.key.fields.for.partition", 0)
        fields = (KeyField(last=count),) if count > 0 else ()
    else:
        try:
            fields = parse_key_fields(conf.get("mapreduce.partition.keypartitioner.options", ""))
        except UsageError:
            # Hadoop makes no partitioner for a single reducer, so it never reads these options.
            if reducers > 1:
                raise
    return replace(rules, partitioner="fields", partition_fields=fields)


def _output_codec(conf: JobConf) -> codecs.Codec | None:
    if not conf.flag("mapreduce.output.fileoutputformat.compress", False):
        return None
    name = conf.get("mapreduce.output.fileoutputformat.compress.codec", "org.apache.hadoop.io.compress.DefaultCodec")
    if name not in codecs.BY_CLASS:
        raise _unsupported(f"the codec {name}")
    return codecs.BY_CLASS[name]


def _with_identity_mapper(plan: Plan) -> Plan:
    """Plans for Java's identity mapper, whose keys are byte offsets unless they come from the line itself."""
    if plan.input.delimiter:
        raise _unsupported("textinputformat.record.delimiter without a -mapper command")
    line_format = plan.input.key_value or LineFormat()
    form = replace(plan.input, key_separator=line_format.separator)
    plan = replace(plan, input=form, keys=replace(plan.keys, map_output=line_format))
    if plan.keys.reducers == 0:
        return plan
    text_settings = ("stream.map.output", "stream.reduce.output", "mapreduce.map.output.key.class")
    expects_text = (
        isinstance(plan.reducer, str)
        or "-io" in plan.step.options
        or any(name in plan.conf for name in (*text_settings, "mapreduce.job.output.key.class"))
    )
    if expects_text != bool(form.key_value):
        expected, written = ("Text", "LongWritable") if expects_text else ("LongWritable", "Text")
        mismatch = f"Type mismatch in key from map: expected {expected}, received {written}."
        return replace(plan, type_mismatch=f"{mismatch} Java's identity mapper is in use: give -mapper cat instead.")
    if form.key_value:
        return plan
    if plan.combiner or plan.keys.sort_fields or plan.keys.partitioner != "hash":
        raise _unsupported("a combiner, a comparator or a partitioner without a -mapper command")
    # The offsets are padded with zeros so that they sort as numbers.
    return replace(plan, input=replace(form, offset_format=b"%020d"), keys=replace(plan.keys, partitioner="offset"))
