"""Works out what a step asks for, and refuses by name whatever the local engine does not implement."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from mrlab.engines.local import codecs
from mrlab.engines.local.keys import KeyField, KeyRules, parse_key_fields
from mrlab.engines.local.lines import LineFormat
from mrlab.engines.local.reading import InputFormat
from mrlab.engines.local.splits import MOST_TASKS
from mrlab.model.errors import UsageError
from mrlab.model.job import JavaStep, Step, StreamingStep
from mrlab.model.properties import BLANKS, Settings, check_storable
from mrlab.model.streaming_args import split_command

_MAPRED = "org.apache.hadoop.mapred."
_TEXT = "org.apache.hadoop.io.Text"
_COMPARATORS = (
    _MAPRED + "lib.KeyFieldBasedComparator",
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
)
_OPTIONS = ("-inputformat", "-outputformat", "-io", "-lazyOutput", "-verbose", "-debug", "-background")

# Properties that can change the result, each with the only values that the engine honours.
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


# A command line, or a built-in.
Program = str | Builtin


@dataclass(frozen=True, kw_only=True)
class Plan:
    step: StreamingStep
    settings: Settings
    mapper: Program
    combiner: Program | None
    reducer: Program
    input: InputFormat
    keys: KeyRules
    # Between key and value for a combiner or a reducer, and how the lines that they write are cut.
    reduce_input: bytes
    reduce_output: LineFormat
    output_separator: bytes
    output_codec: codecs.Codec | None
    # Why Hadoop fails on the first record that a mapper writes, if it does.
    type_mismatch: str = ""


def make_plan(step: Step) -> Plan:
    if isinstance(step, JavaStep):
        raise _unsupported(f"the Java step {step.main}")
    settings = Settings(step.properties)
    check_storable(step.environment)
    _check_support(step, settings)
    reducers = 0 if step.reducer == "NONE" else step.reducers
    if reducers > MOST_TASKS:
        raise UsageError(f"{reducers:,} reducers are more than the local engine's limit of {MOST_TASKS:,}.")
    mapper = _program(step, settings, "mapper", step.mapper) or Builtin.IDENTITY
    reducer = (_program(step, settings, "reducer", step.reducer) if reducers else None) or Builtin.IDENTITY
    combiner = _program(step, settings, "combiner", step.combiner) if reducers else None
    plan = Plan(
        step=step,
        settings=settings,
        mapper=mapper,
        combiner=reducer if reducer is Builtin.AGGREGATE else combiner,
        reducer=reducer,
        input=_input_format(step, settings),
        keys=_key_rules(step, settings, reducers),
        reduce_input=settings.separator("stream.reduce.input.field.separator"),
        reduce_output=_line_format(settings, "reduce"),
        output_separator=settings.separator("mapreduce.output.textoutputformat.separator"),
        output_codec=_output_codec(settings),
    )
    return _with_identity_mapper(plan) if mapper is Builtin.IDENTITY else plan


def _unsupported(what: str) -> UsageError:
    return UsageError(f"The local engine does not implement {what}.", "Run it on real Hadoop with --on lab.")


def _check_support(step: StreamingStep, settings: Settings) -> None:
    for option, value in step.options.items():
        if (
            option not in _OPTIONS
            or (option == "-io" and (value or "").lower() != "text")
            or (option == "-outputformat" and value != _MAPRED + "TextOutputFormat")
        ):
            raise _unsupported(f"{option} {value or ''}".rstrip())
    for name, honoured in _LIMITED.items():
        if name in settings and settings[name].strip(BLANKS) not in honoured:
            raise _unsupported(f"{name}={settings[name]}")


def _program(step: StreamingStep, settings: Settings, role: str, command: str | None) -> Program | None:
    java_class = None if command else settings.get(f"mapred.{role}.class")
    if (command := command or java_class) is None:
        return None
    if command == _MAPRED + ("lib.IdentityMapper" if role == "mapper" else "lib.IdentityReducer"):
        return Builtin.IDENTITY
    if role == "reducer" and command.lower() == "aggregate":
        return Builtin.AGGREGATE
    # With no Java to ask, a class is known by its look. `mapper.R` is a script, unless a jar may hold such a class.
    package = r"(\w+\.)*" if step.libjars else r"(\w+\.){2,}"
    shipped = any(file.name == command for file in step.files)
    if java_class or (re.fullmatch(package + r"[A-Z][\w$]*", command) and not shipped):
        raise _unsupported(f"the Java {role} {command}")
    if not split_command(command):
        raise UsageError(f"The {role}'s command is empty.")
    return command


def _line_format(settings: Settings, phase: str) -> LineFormat:
    fields = settings.integer(f"stream.num.{phase}.output.key.fields", 1)
    return LineFormat(settings.separator(f"stream.{phase}.output.field.separator"), max(fields, 1))


def _input_format(step: StreamingStep, settings: Settings) -> InputFormat:
    given = step.options.get("-inputformat") or "TextInputFormat"
    name = given.removeprefix(_MAPRED)
    if name not in ("TextInputFormat", "KeyValueTextInputFormat") and given != _MAPRED + "lib.NLineInputFormat":
        raise _unsupported(f"-inputformat {given}")
    with_key = not settings.flag("stream.map.input.ignoreKey", name == "TextInputFormat")
    form = InputFormat(key_separator=settings.separator("stream.map.input.field.separator") if with_key else None)
    if (limit := "mapreduce.input.linerecordreader.line.maxlength") in settings:
        form = replace(form, length_limit=settings.integer(limit, 0))
    if name == "KeyValueTextInputFormat":
        separator = settings.get("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "\t")
        return replace(form, key_value=LineFormat(bytes([ord(separator[0]) & 0xFF])))
    if name == "lib.NLineInputFormat":
        lines = settings.integer("mapreduce.input.lineinputformat.linespermap", 1)
        return replace(form, lines_per_split=lines if lines > 0 else 2**63)
    if (delimiter := "textinputformat.record.delimiter") in settings:
        return replace(form, delimiter=settings.separator(delimiter))
    return form


def _key_rules(step: StreamingStep, settings: Settings, reducers: int) -> KeyRules:
    rules = KeyRules(
        map_output=_line_format(settings, "map"),
        reducers=reducers,
        field_separator=settings.separator("mapreduce.map.output.key.field.separator"),
    )
    if reducers and settings.get("mapreduce.job.output.key.comparator.class", "").strip(BLANKS) in _COMPARATORS:
        options = settings.get("mapreduce.partition.keycomparator.options", "")
        rules = replace(rules, sort_fields=parse_key_fields(options))
    partitioner = step.partitioner or settings.get("mapred.partitioner.class", "").strip(BLANKS)
    if partitioner in ("", _MAPRED + "lib.HashPartitioner"):
        return rules
    if partitioner.endswith("KeyFieldBasedPartitioner") and not step.libjars:
        if partitioner != (known := _MAPRED + "lib.KeyFieldBasedPartitioner"):
            raise UsageError(f"Hadoop Streaming cannot use -partitioner {partitioner}.", f"Write {known}.")
    elif partitioner != _MAPRED + "lib.KeyFieldBasedPartitioner":
        raise _unsupported(f"-partitioner {partitioner}")
    fields: tuple[KeyField, ...] = ()
    if "num.key.fields.for.partition" in settings:
        count = settings.integer("num.key.fields.for.partition", 0)
        fields = (KeyField(last=count),) if count > 0 else ()
    else:
        try:
            fields = parse_key_fields(settings.get("mapreduce.partition.keypartitioner.options", ""))
        except UsageError:
            # Hadoop makes no partitioner for a single reducer, so it never reads these options.
            if reducers > 1:
                raise
    return replace(rules, partitioner="fields", partition_fields=fields)


def _output_codec(settings: Settings) -> codecs.Codec | None:
    if not settings.flag("mapreduce.output.fileoutputformat.compress", False):
        return None
    name = settings.get(
        "mapreduce.output.fileoutputformat.compress.codec", "org.apache.hadoop.io.compress.DefaultCodec"
    )
    if name not in codecs.BY_CLASS:
        raise _unsupported(f"the codec {name}")
    return codecs.BY_CLASS[name]


def _with_identity_mapper(plan: Plan) -> Plan:
    """Java's mapper passes on the input format's own keys, which are numbers unless they come from the line."""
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
        or any(name in plan.settings for name in (*text_settings, "mapreduce.job.output.key.class"))
    )
    if expects_text != bool(form.key_value):
        expected, written = ("Text", "LongWritable") if expects_text else ("LongWritable", "Text")
        mismatch = f"Type mismatch in key from map: expected {expected}, received {written}."
        return replace(plan, type_mismatch=f"{mismatch} Java's identity mapper is in use: give -mapper cat instead.")
    if form.key_value:
        return plan
    if plan.combiner or plan.keys.sort_fields or plan.keys.partitioner != "hash":
        raise _unsupported("a combiner, a comparator or a partitioner without a -mapper command")
    # Padded, the offsets sort as numbers.
    return replace(plan, input=replace(form, offset_format=b"%020d"), keys=replace(plan.keys, partitioner="offset"))
