"""The classes of a job's keys and values do not fit each other, or Hadoop cannot sort, send or read them."""

import re
from dataclasses import replace

from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.java.imports import are_of_two_apis, right_import, wrong_imports
from mrlab.diagnosis.java.overriding import class_name, misfit_in, subclasses
from mrlab.diagnosis.java.traces import simple_name
from mrlab.model.failure import Failure

_WRITABLE_FOR = {
    "String": "Text",
    "Integer": "IntWritable",
    **{name: f"{name}Writable" for name in ("Long", "Double", "Float", "Boolean")},
}


def map_output_type(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"Type mismatch in (key|value) from map: expected (\S+), received (\S+)")
    if not found:
        return None
    part, expected, received = found[1], simple_name(found[2]), simple_name(found[3])
    cause = f"The mapper writes {received} as its {part}, but the job expects {expected}."
    if evidence.called(r"^org\.apache\.hadoop\.(mapreduce\.Mapper|mapred\.lib\.IdentityMapper)\.map$"):
        return _hadoops_own_map(evidence)
    if failure := _imported_from_elsewhere(evidence, found[2]):
        return failure
    job = "conf" if evidence.called(r"\.runOldMapper$") else "job"
    call = f"setMapOutput{part.title()}Class"
    advice = f"Write `{job}.{call}({received}.class);` in the driver"
    if setting := evidence.driver_line(rf"\.{call}\(\s*{expected}\.class"):
        return evidence.failure(cause, f"{advice}, in place of the call at {setting}.")
    return evidence.failure(cause, f"{advice}. Without it, Hadoop expects the class of the job's final output.")


def _hadoops_own_map(evidence: JavaEvidence) -> Failure:
    effect = "Hadoop's own map() passed on each line with its offset as the key"
    if evidence.record_method:
        return evidence.failure(f"The mapper calls super.map(), so {effect}.", "Remove that call.")
    mappers = [each for file in evidence.sources.codes for each in subclasses(file, "Mapper")]
    mappers = [each for each in mappers if each.file == evidence.main_file] or mappers
    named = [each for each in mappers if evidence.sources.matches(rf"(?<!ByClass\()\b{class_name(each)}\.class")]
    misfits = [(each, misfit) for each in named if (misfit := misfit_in(each))]
    unnamed = [each for each in mappers if each not in named]
    if len(misfits) == 1:
        mapper, misfit = misfits[0]
        return evidence.failure(
            f"This method of {class_name(mapper)} overrides nothing, so it is never called, and {effect}.",
            f"Write `{misfit.signature}`, with @Override in front, so that the compiler checks it.",
            misfit.method,
        )
    if len(unnamed) == 1 and not misfits:
        name = class_name(unnamed[0])
        cause = f"The driver never names {name} as the mapper, so {effect}."
        return evidence.failure(cause, f"Add `job.setMapperClass({name}.class);` to the driver.", unnamed[0])
    return evidence.failure(
        f"No map() of the job's own was called: {effect}, which is not the class that the job expects.",
        "See that each job calls setMapperClass, and put @Override in front of map(). The compiler then says if its "
        "name or its parameters are wrong.",
    )


def combiner_output_type(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"wrong (key|value) class: (?:class )?(\S+) is not class (\S+)")
    if not found:
        return None
    part, written, expected = found[1], simple_name(found[2]), simple_name(found[3])
    if evidence.who != "combiner":
        cause = f"The {evidence.who} writes {written} as its {part}, but the SequenceFile was made for {expected}."
        return evidence.failure(cause, f"Write `job.setOutput{part.title()}Class({written}.class);` in the driver.")
    name = simple_name(evidence.own_frames[-1].owner) if evidence.own_frames else "The class"
    return evidence.failure(
        f"{name} cannot be the combiner. It writes {written} as its {part}, and a combiner must write the same classes "
        f"as the mapper, here {expected}.",
        "Remove that line, since a job needs no combiner. Or write a combiner of its own, whose output classes are "
        "the mapper's."
        if (setting := evidence.driver_line(rf"setCombinerClass\(\s*(\w+\.)*{name}\.class"))
        else "Remove the call of setCombinerClass, since a job needs no combiner.",
        setting,
    )


def unusable_class(evidence: JavaEvidence) -> Failure | None:
    """Hadoop meets a key that it cannot sort, or a value that it cannot serialize, as it sets up the map's buffer."""
    if not evidence.called(r"\.createSortingCollector$"):
        return None
    if found := evidence.said(r"ClassCastException: (?:class|interface) (\S+)$"):
        name = simple_name(found[1])
        cause = f"Hadoop cannot sort keys of the class {found[1]}, which is not a WritableComparable."
        if failure := _imported_from_elsewhere(evidence, found[1]):
            return failure
        if declaration := evidence.sources.declaration(found[1]):
            advice = f"Write `implements WritableComparable<{name}>`, and add `public int compareTo({name} other)`."
            return evidence.failure(cause, advice, declaration)
        advice = f"Use {_WRITABLE_FOR.get(name, 'Text, or a class of your own that is one,')} for the keys."
        return evidence.failure(cause, advice, evidence.driver_line(rf"KeyClass\(\s*{name}\.class"))
    if evidence.thrown.kind != "NullPointerException" or evidence.own_frames:
        return None
    setting = evidence.in_driver(r"setMapOutputValueClass\(\s*([\w.]+)\.class") or evidence.in_driver(
        r"setOutputValueClass\(\s*([\w.]+)\.class"
    )
    name = setting[1][1] if setting else ""
    cause = f"Hadoop cannot send the mapper's values, since their class{name and f', {name},'} is not a Writable."
    advice = "Make that class implement Writable, with write() and readFields(), or use one of Hadoop's, such as Text."
    if name in _WRITABLE_FOR:
        advice = f"Use {_WRITABLE_FOR[name]} in place of {name}, there and in the mapper and the reducer."
    return _imported_from_elsewhere(evidence, name) or evidence.failure(cause, advice, setting[0] if setting else None)


def _imported_from_elsewhere(evidence: JavaEvidence, name: str) -> Failure | None:
    """An editor offers many classes named Text, and the wrong one compiles where it is only named as Text.class."""
    for file in evidence.sources.codes:
        for line, given, right in wrong_imports(file):
            if name == given or (file.file == evidence.main_file and name == simple_name(given)):
                cause = (
                    f"The job names {given} as a class of its records, and that is not Hadoop's {simple_name(given)}."
                )
                return evidence.failure(cause, f"Write `import {right};` in place of that import.", line)
    return None


def illegal_partition(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"Illegal partition for .* \((-?\d+)\)")
    if not found:
        return None
    chosen = int(found[1])
    named = evidence.in_driver(r"setPartitionerClass\(\s*(?:\w+\.)*(\w+)\.class")
    pattern = rf"\bclass\s+{named[1][1]}\b" if named else r"\bclass\s+\w+[^{;]*\bPartitioner\b"
    classes = [block for file in evidence.sources.codes for block in file.blocks(pattern)]
    classes = [each for each in classes if each.file == evidence.main_file] or classes
    method = classes[0].method("getPartition") if len(classes) == 1 else None
    returns = [line for line, _ in method.matches(r"\breturn\b[^;]*")] if method else []
    numbers = [
        int(number) for line in returns for number in re.findall(r"(?:return|[?:])\s*(\d+)\s*(?=:|$)", line.text)
    ]
    if chosen >= 0:
        cause = f"The partitioner chose reducer {chosen}, and the job has too few reducers for that. They count from 0."
        advice = (
            f"Give the job enough with `job.setNumReduceTasks({max([chosen, *numbers]) + 1});`, or return the number "
            "`% numPartitions`, which is getPartition()'s last parameter."
        )
    else:
        cause = f"The partitioner chose reducer {chosen}, and reducers count from 0."
        advice = "A hashCode() or a remainder can be negative. Return `(number & Integer.MAX_VALUE) % numPartitions`."
    exact = [line for line in returns if re.fullmatch(rf"return\s+{chosen}\s*", line.text)] or returns
    return replace(evidence.failure(cause, advice, exact[0] if len(exact) == 1 else method), record=evidence.current)


def unreadable_fields(evidence: JavaEvidence) -> Failure | None:
    reader = next((frame for frame in evidence.own_frames if frame.method == "readFields"), None)
    of_bytes = r"EOF|UTFDataFormat|NegativeArraySize|IndexOutOfBounds|OutOfMemory|^IOException"
    if not reader or not re.search(of_bytes, evidence.thrown.kind):
        return None
    name, declaration = simple_name(reader.owner), evidence.sources.declaration(reader.owner)
    cause = f"{name}.readFields() does not read what its write() wrote, and ended in {evidence.thrown.kind}."
    advice = "Read the same fields as write() writes, with the same types and in the same order."
    write, read = (declaration.method(each) if declaration else None for each in ("write", "readFields"))
    if not (write and read):
        return evidence.failure(cause, advice)
    written = [found[1] or "Fields" for _, found in write.matches(r"\.write(\w*)\(")]
    calls = list(read.matches(r"\.read(\w+)\("))
    for number, (call, found) in enumerate(calls):
        if number >= len(written):
            advice = f"write() writes only {len(written)} of the {len(calls)} fields that are read. {advice}"
            return evidence.failure(cause, advice, call)
        if found[1] != written[number]:
            fitting = f"read{written[number]}()"
            if written[number] in ("Bytes", "Chars"):
                fitting = "no method, so write it with writeUTF() and read it with readUTF()"
            advice = (
                f"Field {number + 1} is read with read{found[1]}(), and what write() wrote needs {fitting}. {advice}"
            )
            return evidence.failure(cause, advice, call)
    return evidence.failure(cause, advice)


def comparator_without_keys(evidence: JavaEvidence) -> Failure | None:
    top = evidence.thrown.frames[:1]
    if (
        evidence.thrown.kind != "NullPointerException"
        or not top
        or not top[0].call.endswith("WritableComparator.compare")
    ):
        return None
    pattern = r"\bclass\s+\w+\s+extends\s+WritableComparator\b"
    classes = [block for file in evidence.sources.codes for block in file.blocks(pattern)]
    lacking = [each for each in classes if not re.search(r"super\([^;]*\btrue\s*\)", each.text)]
    key = evidence.in_driver(r"setMapOutputKeyClass\(\s*([\w.]+)\.class")
    name = class_name(lacking[0]) if len(lacking) == 1 else "A WritableComparator of the job"
    return evidence.failure(
        f"{name} has no keys to read into, since its constructor does not ask for any.",
        f"Give it a constructor without arguments that calls `super({key[1][1] if key else 'KEY'}.class, true);`.",
        lacking[0] if len(lacking) == 1 else None,
    )


def wrong_cast(evidence: JavaEvidence) -> Failure | None:
    found = evidence.said(r"ClassCastException: (?:class )?(\S+) cannot be cast to (?:class )?(\S+)")
    if not found or not evidence.own_frames:
        return None
    given, declared = simple_name(found[1]), simple_name(found[2])
    if given == "TaggedInputSplit":
        return evidence.failure(
            "With MultipleInputs, a mapper's split is not a FileSplit, and cannot be cast to one.",
            "Each mapper class has its own path, so it need not ask. If it must, context.getInputSplit().toString() "
            "holds the file's address.",
        )
    if given == declared:
        reason = "mixes Hadoop's two APIs" if are_of_two_apis(found[1], found[2]) else f"names the wrong {given}"
        cause = f"The code {reason}: it is given {found[1]}, and takes it for {found[2]}."
        wrong = [line for line, name, _ in wrong_imports(evidence.file) if name == found[2]] if evidence.file else []
        advice = f"Write `import {found[1]};` in place of that import." if wrong else f"Name {found[1]} in its place."
        return evidence.failure(cause, advice, wrong[0] if wrong else None)
    frame = evidence.own_frames[0]
    if frame != evidence.frames[0] or frame.method not in ("map", "reduce", "getPartition"):
        return None
    declaration = evidence.sources.declaration(frame.owner)
    method = declaration.method(frame.method) if declaration else None
    # A parameter is cast in a method that javac adds, which it numbers with the class's line.
    in_parameters = bool(method and evidence.line and not method.holds(evidence.line))
    if f"({declared})" in evidence.code.replace(" ", "") or not (in_parameters or right_import(given, "") or method):
        return None
    who = "partitioner" if frame.method == "getPartition" else evidence.who
    source = "The input format decides that." if who == "mapper" else "That is what the mapper writes."
    if who == "mapper" and evidence.report.format.endswith(".TextInputFormat"):
        source = "A line of text comes as a LongWritable, which is its offset, and a Text."
    return evidence.failure(
        f"The {who} is given {given}, where it declares {declared}. {source}",
        f"Declare {given} in its place, both in the class's <…> and in {frame.method}().",
        method if in_parameters else None,
    )


def null_written(evidence: JavaEvidence) -> Failure | None:
    top = evidence.thrown.frames[:1]
    if evidence.thrown.kind != "NullPointerException" or not top:
        return None
    if evidence.own_frames and evidence.own_frames[0].method == "write" and top[0].method == "writeUTF":
        cause = f"A text of a {simple_name(evidence.own_frames[0].owner)} is null, which writeUTF() cannot write."
        return evidence.failure(cause, 'Give each String field a value in every case. Where it has none, use "".')
    if not top[0].call.endswith("MapOutputBuffer.collect"):
        return None
    failure = evidence.failure(
        "The mapper wrote null as a key or a value, which Hadoop cannot send to a reducer.",
        "Write an object. For a key or a value that you do not need, use NullWritable.get(), and declare NullWritable "
        "as its class.",
    )
    is_literal = re.search(r"\bnull\b", evidence.code)
    return replace(failure, record=evidence.current if evidence.report.written and not is_literal else None)
