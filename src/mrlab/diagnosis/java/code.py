"""The code has a slip that no record is to blame for, or threw something that no other rule knows."""

import re

from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.java.sources import Code
from mrlab.model.failure import Failure

_READS_PROPERTY = r'(?:[cC]onf\w*|getConfiguration\(\)|job)\s*\.get(?:Strings)?\(\s*"([^"]+)"\s*\)'


def unset_field(evidence: JavaEvidence) -> Failure | None:
    """Java 14 and later name what was null. A field that records fill is left to the rules on records."""
    found = evidence.said(r'NullPointerException: .* because "(this|[\w.$]+)\.(\w+)" is null')
    if not found or not evidence.file or evidence.thrown.frames[0] != evidence.own_frames[0]:
        return None
    name = found[2]
    cause = f"{evidence.threw.partition(':')[0]}, since the field {name} is null."
    declared = evidence.sources.matches(
        rf"\b([A-Z][\w.]*)\s*(<[^;=(){{}}]*>)?\s+{name}\s*(?:=\s*null\s*)?[;,]", evidence.file.file
    )
    setters = [code for code, _ in evidence.sources.matches(rf"(?<![\w>] )(?<!\w){name}\s*=[^=]", evidence.file.file)]
    if (
        found[1] != "this"
        and setters
        and evidence.who != "driver"
        and all(_in_driver(evidence, each) for each in setters)
    ):
        return evidence.failure(
            f"{cause} The driver sets it, but each task runs in a JVM of its own, where static fields start anew.",
            f'Pass the value with job.getConfiguration().set("{name}", …), and read it in setup() with '
            f'context.getConfiguration().get("{name}").',
        )
    method = evidence.own_frames[0].method
    if not declared or (setters and method != "readFields" and not _misnamed_setup(evidence, setters)):
        return None
    if misnamed := _misnamed_setup(evidence, setters):
        advice = "Hadoop never calls the method that sets it. Write `@Override protected void setup(Context context)`."
        return evidence.failure(cause, advice, misnamed)
    kind = declared[0][1][1]
    kind = {"List": "ArrayList", "Map": "HashMap", "Set": "HashSet"}.get(kind, kind) + (
        "<>" if declared[0][1][2] else ""
    )
    arguments = "context" if kind.startswith("MultipleOutputs") else ""
    where = "in setup()" if arguments else "where it is declared"
    return evidence.failure(cause, f"Give it a value {where}, as in `{name} = new {kind}({arguments})`.")


def _in_driver(evidence: JavaEvidence, code: Code) -> bool:
    methods = (
        method for file in evidence.sources.codes for method in file.blocks(r"\b(main|run)\s*\(\s*String[^)]*\)")
    )
    return any(method.holds(code.line) for method in methods)


def _misnamed_setup(evidence: JavaEvidence, setters: list[Code]) -> Code | None:
    """Returns a method such as setUp() or setup(), if it alone sets the field and nothing calls it."""
    assert evidence.file
    for method in evidence.file.blocks(r"(?i)\bvoid +(set_?up|configure|init\w*)\s*\([^()]*\)"):
        name = re.findall(r"\w+", method.text)[1]
        is_called = re.match(r"void +(setup\s*\([^()]*Context\b|configure\s*\(\s*JobConf)", method.text)
        if name == "configure" and not evidence.called(r"\.runOld(Mapper|Reducer)$"):
            is_called = None
        is_alone = len(re.findall(rf"\b{name}\s*\(", evidence.file.whole)) == 1
        if setters and all(method.holds(each.line) for each in setters) and is_alone and not is_called:
            return method
    return None


def unset_property(evidence: JavaEvidence) -> Failure | None:
    name = _null_property(evidence)
    if not name or evidence.who == "driver" or name in evidence.step.properties:
        return None
    cause = f"The job has no property {name}, so the {evidence.who} got null, and threw {evidence.thrown.kind}."
    if name in ("map.input.file", "mapreduce.map.input.file"):
        advice = "Only the mapred API sets it. Write `((FileSplit) context.getInputSplit()).getPath().toString()`."
        return evidence.failure(cause, advice)
    setting = evidence.in_driver(rf'\b(\w+)\.set\w*\(\s*"{re.escape(name)}"')
    made = evidence.driver_line(r"Job\.getInstance\(|new Job\(")
    if setting and made and setting[0].file == made.file and setting[0].line.number > made.number:
        advice = (
            f"The job copies its configuration at line {made.number}, and line {setting[0].line.number} sets the "
            f"property too late. Write job.getConfiguration() there in place of {setting[1][1]}."
        )
    elif setting and made and re.search(r"Job\.getInstance\(\s*\)|new Job\(\s*\)", evidence.sources.text_of(made)):
        advice = f"The job at {made} is made without that configuration. Write Job.getInstance({setting[1][1]})."
    else:
        advice = (
            f"Set it with {evidence.context.how_to_set(f'{name}=VALUE')}, or see that the driver spells it the same."
        )
    return evidence.failure(cause, advice)


def _null_property(evidence: JavaEvidence) -> str | None:
    """Returns the property whose value, or the variable that holds it, was null on the failing line."""
    message = evidence.thrown.message
    is_passed_on = evidence.said(r"Cannot parse null string|from a null string|because \"in\" is null")
    if not evidence.file or not (is_passed_on or evidence.thrown.kind == "NullPointerException"):
        return None
    if (is_passed_on or "Conf" in message) and (read := re.search(_READS_PROPERTY, evidence.code)):
        return read[1]
    variables = (
        re.findall(r"\(\s*(\w+)\s*\)", evidence.code) if is_passed_on else re.findall(r'(\w+)" is null', message)
    )
    for variable in variables:
        for _, found in evidence.file.matches(rf"\b{variable}\s*=\s*[\w.]*?{_READS_PROPERTY}\s*;"):
            return found[1]
    return None


def changed_while_read(evidence: JavaEvidence) -> Failure | None:
    if evidence.thrown.kind != "ConcurrentModificationException" or not evidence.own_frames:
        return None
    advice = "The loop changes the collection that it goes through. Loop over a copy, such as `new ArrayList<>(items)`."
    return evidence.failure(evidence.threw, advice)


def unknown_exception(evidence: JavaEvidence) -> Failure | None:
    if not (evidence.chain and evidence.own_frames):
        return None
    cause = evidence.threw
    if record := evidence.current:
        cause += f"\nIt was on {record.text[:200]!r} ({record.place}), but nothing shows that record to be at fault."
    advice = evidence.cannot_tell()
    if re.search(r'return value of "java\.util\.\w*(Map|Hashtable)\.get\(', evidence.thrown.message):
        advice = (
            "The map has no such key. Ask containsKey() first or use getOrDefault(), and see that the map was filled."
        )
    elif "getCacheFiles" in evidence.thrown.message + evidence.code and evidence.thrown.kind == "NullPointerException":
        advice = "The job has no cache files. Call job.addCacheFile(…) in the driver, before the job starts."
    elif evidence.thrown.message == "/ by zero":
        advice = "The divisor is 0. See that it is counted or set before this line, and test it before dividing."
    return evidence.failure(cause, advice)
