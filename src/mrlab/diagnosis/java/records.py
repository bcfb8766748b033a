"""The code failed on a record: on that record alone, or on the form that all the records have."""

import json
import re
from dataclasses import replace
from itertools import islice

from mrlab.diagnosis.input_lines import files_at, lines_of
from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.java.fields import USUAL_SEPARATORS, Fault, fault_in, is_number, refused_text, split
from mrlab.diagnosis.java.sources import Code
from mrlab.model.failure import Failure, Record
from mrlab.paths import display_path
from mrlab.task_hook.in_task.blame import stands_out
from mrlab.text import counted, shortened

# No record can cause these.
_FAULTS_OF_CODE = re.compile(
    r"(?<!Assertion)Error$|ClassCast|ConcurrentModification|UnsupportedOperation|PatternSyntax|IllegalFormat"
    r"|Format(Argument|Conversion|Flags|Width)|^java\.(net|nio|sql)\.|FileNotFound|Interrupted"
)
_LOOP_OVER = r"\bfor\s*\([^;(){{}}]*:\s*{0}\s*\)|\bwhile\s*\([^;{{}}]*\.hasNext\(\)\s*\)"


def bad_line(evidence: JavaEvidence) -> Failure | None:
    """Judges the record of a mapper by the lines around it."""
    record = evidence.current
    if evidence.who != "mapper" or not record or not _data_can_cause(evidence):
        return None
    fault, others = fault_in(record.text, evidence), _neighbours(evidence, record)
    verdicts = [verdict for line in others if fault and (verdict := fault.is_free(line)) is not None]
    if fault and verdicts:
        some_passed = _others_passed(evidence) and any(map(fault.is_free, evidence.report.before))
        if 2 * verdicts.count(True) < len(verdicts) and not some_passed:
            # A heading would fail too, but another line shows the form better.
            sample = next(line for line in reversed(others) if fault.is_free(line) is False)
            sample = sample if stands_out(record.text, others) else record.text
            cause = f"{evidence.threw}. No one record is at fault, since the lines nearby have the form of {sample!r}."
            return evidence.failure(cause, _advice_on_form(evidence, fault, sample))
    elif not (stands_out(record.text, others) or (_others_passed(evidence) and _comes_from(record.text, evidence))):
        return None
    advice = _advice(evidence, fault, record.text, "return")
    if evidence.own_frames[0].method != "map" and "return;" in advice:
        advice += " That belongs in map(), around the call."
    if heading := _advice_on_heading(evidence, record):
        advice = f"If that line is a heading, {heading}. If not, {advice[0].lower()}{advice[1:]}"
    return replace(evidence.failure(evidence.threw, advice), record=record)


def heading_in_the_reducer(evidence: JavaEvidence) -> Failure | None:
    """A mapper that only splits its lines passes a heading on, and it is the reducer that cannot read it."""
    value = refused_text(evidence)
    if evidence.who not in ("reducer", "combiner") or not value or re.search(r"^\W*\d", value):
        return None
    for file in evidence.context.input_files:
        first, second, *_ = [*islice(lines_of(file.path), 2), "", ""]
        for separator in USUAL_SEPARATORS:
            pairs = zip(first.split(separator), second.split(separator), strict=False)
            if any(name.strip() == value.strip() and is_number(field.strip()) for name, field in pairs):
                number = file.original_line(1)
                advice = (
                    f"The mapper passed on this line, which looks like a heading. Drop it with --skip-lines {number}."
                )
                record = Record(first, f"{display_path(file.original)}, line {number}")
                return replace(evidence.failure(evidence.threw, advice), record=record)
    return None


def bad_pair(evidence: JavaEvidence) -> Failure | None:
    """Judges the key and the value of a reducer or a combiner by whether earlier ones got through."""
    report = evidence.report
    if evidence.who not in ("reducer", "combiner") or not evidence.current or not _data_can_cause(evidence):
        return None
    faults = ((text, fault_in(text, evidence)) for text in (report.value, report.key) if text is not None)
    text, fault = next((each for each in faults if each[1]), (report.value or "", None))
    in_loop = _is_in_loop_over_values(evidence)
    if evidence.who == "reducer" and fault and (failure := _own_output_read_again(evidence)):
        return failure
    # An index that no split explains may count the values, and then the fault lies in their number.
    of_value = bool(fault or "IndexOutOfBounds" not in evidence.thrown.kind) and in_loop
    record: Record | None
    if of_value and report.number > 1:
        record, skip = evidence.current, "continue"
    elif (report.groups or 0) > 1:
        record, skip = evidence.current if fault else evidence.group, "return"
    elif fault and report.value is not None:
        cause = f"{evidence.threw}. It had not got past its first key, and was on {evidence.current.text!r}."
        advice = (
            "mrlab cannot tell whether the other records have the same form.\n"
            f"If they have: {_advice_on_form(evidence, fault, text)}\n"
            f"If not: {_advice(evidence, fault, text, 'continue' if in_loop else 'return')}"
        )
        return evidence.failure(cause, advice)
    else:
        return None
    if not record:
        return None
    advice = _advice(evidence, fault, text, skip)
    return replace(evidence.failure(evidence.threw, f"{advice} Or keep the mapper from writing it."), record=record)


def _own_output_read_again(evidence: JavaEvidence) -> Failure | None:
    """As the combiner, the same code has read all of the mapper's output, so what it cannot read now is its own."""
    assert evidence.record_method and evidence.current
    name = re.split(r"[.$]", evidence.record_method.owner)[-1]
    if not (setting := evidence.driver_line(rf"setCombinerClass\(\s*(\w+\.)*{name}\.class")):
        return None
    return evidence.failure(
        f"{evidence.threw}. {name} is also the combiner, so it is given its own output: {evidence.current.text!r}.",
        f"Remove the setCombinerClass call at {setting}. A combiner must write records of the same form that it reads.",
    )


def _data_can_cause(evidence: JavaEvidence) -> bool:
    inner = evidence.frames[: evidence.frames.index(evidence.own_frames[0])]
    in_hadoop = any(re.match(r"org\.apache\.hadoop\.(?!io\.Text\.)", frame.owner) for frame in inner)
    return bool(evidence.chain) and not in_hadoop and not _FAULTS_OF_CODE.search(evidence.thrown.name)


def _others_passed(evidence: JavaEvidence) -> bool:
    """True if earlier records were not just skipped. A map() that only adds up in fields leaves no output to show."""
    method = _map_method(evidence)
    only_adds_up = method and not re.search(r"\.(write|collect)\(", method.text)
    return bool(evidence.report.written or (only_adds_up and evidence.report.number > 2))


def _comes_from(text: str, evidence: JavaEvidence) -> bool:
    """False if the exception names a text or an index that the record does not hold, so that it has another source."""
    if (value := refused_text(evidence)) is not None:
        return re.sub(r"\W", "", value).lower() in re.sub(r"\W", "", text).lower()
    index = re.match(r"Index:? (-?\d+)", evidence.thrown.message)
    if not index or re.search(rf"[\[(]\s*{index[1]}\s*[\])]", evidence.code):
        return True
    names = "|".join(re.findall(r"[\[(]\s*(?:\+\+)?([A-Za-z_]\w*)[-+ \d]*[\])]", evidence.code))
    if names and evidence.file and re.search(rf"\b({names})\s*\+[+=]|\+\+({names})\b", evidence.file.whole):
        return False  # The index is a counter.
    # A month or an hour is often used as an index, with or without 1 taken off.
    return any(int(number) - int(index[1]) in (0, 1) for number in re.findall(r"(?<!\d)-?\d{1,9}", text))


def _neighbours(evidence: JavaEvidence, record: Record) -> list[str]:
    lines = [*evidence.report.before, *evidence.report.after]
    if len(lines) < 2 and evidence.split:  # A small file's split may hold only this line.
        for file in files_at(evidence.split[0], evidence.context)[:1]:
            lines = [line for line in islice(lines_of(file.path), 12) if line != record.text]
    return [line for line in lines if line.strip()]


def _is_in_loop_over_values(evidence: JavaEvidence) -> bool:
    line = evidence.sources.line_of(evidence.record_method) if evidence.record_method else None
    file = evidence.sources.of_file(line.file) if line else None
    if not (line and file):
        return False
    names = "|".join(found[1] for _, found in file.matches(r"\bIterable\s*<[^()]*?>\s*(\w+)"))
    return any(loop.holds(line) for loop in file.blocks(_LOOP_OVER.format(f"(?:{names})")))


def _advice(evidence: JavaEvidence, fault: Fault | None, text: str, skip: str) -> str:
    kind, code = evidence.thrown.kind, evidence.code
    if not text.strip() and evidence.who == "mapper":
        return (
            f"The record is blank. Start map() with `if ({_value_name(evidence)}.toString().trim().isEmpty()) return;`."
        )
    if fault and fault.needed:
        array = re.search(r"(\w+)\s*\[", code.partition("=")[2] or code)
        test = f"Skip such records: `if ({array[1] if array else 'fields'}.length < {fault.needed}) {skip};`."
        if fault.separator and len(re.split(fault.separator, text)) >= fault.needed:
            return f"The record ends in empty fields, which split() drops unless its second argument is -1. {test}"
        return f"The record has too few fields. {test}"
    if evidence.called(r"^java\.util\.StringTokenizer\.next"):
        return (
            "The record has too few tokens. Compare the tokenizer's countTokens() with the number that you need before "
            f"you take the first, and `{skip};` if it is less."
        )
    if kind == "StringIndexOutOfBoundsException":
        return f"This record is too short, or lacks what indexOf() looks for. Test for that first, and `{skip};` if so."
    if "IndexOutOfBounds" in kind:
        return f"For this record the index is out of range. Test it against the length first, and `{skip};` if it is."
    if kind == "NullPointerException":
        if re.search(r'value of "java\.util\.\w*(Map|Hashtable)\.get\(', evidence.thrown.message):
            return f"For this record the map has no such key. Ask containsKey() first, and `{skip};` if it has not."
        return f"For this record a value on that line is null. Test it with `== null` first, and `{skip};` if it is."
    if evidence.thrown.message == "/ by zero":
        return f"For this record the divisor is 0. Test it before dividing, and `{skip};` if it is."
    if evidence.thrown.frames[:1] == evidence.own_frames[:1] and re.search(r"\bthrow\b", code):
        return (
            f"The code itself refuses this record. Take it out of the input, or write `{skip};` in place of the throw."
        )
    catching = kind if evidence.thrown.name.startswith("java.lang.") else "Exception"
    lines = "that line and those that use its variable" if re.match(r"\w\S* +\w+ *=", code) else "that line"
    advice = f"put {lines} in `try {{ … }} catch ({catching} e) {{ {skip}; }}`."
    if kind == "NumberFormatException" and (better := _better_conversion(evidence)):
        return f"{better} Or skip such records: {advice}"
    if kind == "NumberFormatException" and re.search(r'"[^"]*,[^"]*"', text) and fault and fault.separator == ",":
        return f"A field in quotes holds a comma, at which split() cuts too. To skip such records, {advice}"
    return f"Take such records out of the input, or skip them: {advice}"


def _better_conversion(evidence: JavaEvidence) -> str:
    value = refused_text(evidence) or ""
    if value != value.strip() and is_number(value.strip()):
        return "The number has a space beside it. Call .trim() on the text before you convert it."
    if is_number(value, whole=True):
        return "The number is too large for its type. Keep it in a long, and convert it with Long.parseLong."
    if is_number(value):
        return "The number is not whole. Keep it in a double, and convert it with Double.parseDouble."
    if is_number(value.strip('"')):
        return 'The number is in quotes. Remove them with .replace("\\"", "") before you convert it.'
    return ""


def _advice_on_form(evidence: JavaEvidence, fault: Fault, text: str) -> str:
    if evidence.thrown.kind == "StringIndexOutOfBoundsException":
        return f"Such a line has {len(text)} characters, so make the positions in substring() fit that."
    if better := _better_conversion(evidence):
        return better
    if unit := re.fullmatch(r"([^\w.+-]*)[-+]?\d+(?:\.\d+)?(\D*)", refused_text(evidence) or ""):
        removals = "".join(f'.replace({json.dumps(each, ensure_ascii=False)}, "")' for each in unit.groups() if each)
        return f"The numbers have text beside them. Remove it with {removals} before you convert them."
    if not fault.separator:
        return evidence.cannot_tell("which part of the line the code expects")
    if fault.separator in ("|", "."):
        return (
            f'split() takes a pattern, in which {fault.separator} has a meaning. Write split("\\\\{fault.separator}").'
        )
    fields = split(text, fault.separator)
    present = next((each for each in (*USUAL_SEPARATORS, *":#@_") if each in text.strip()), None)
    if len(fields) == 1 and present and not re.search(fault.separator, present):
        if evidence.called(r"^java\.util\.StringTokenizer\."):
            return f"The fields are separated by {present!r}. Write new StringTokenizer(…, {json.dumps(present)})."
        return f"The fields are separated by {present!r}. Write split({json.dumps(present.replace('|', '[|]'))})."
    if fault.separator == " " and "" in fields:
        return 'Several spaces in a row give empty fields. Write split("\\\\s+").'
    numbered = ", ".join(f"[{index}] {shortened(field, 20)!r}" for index, field in enumerate(fields[:12]))
    return f"Such a record has {counted(len(fields), 'field')}, so make the code use the right ones: {numbered}."


def _advice_on_heading(evidence: JavaEvidence, record: Record) -> str:
    at_top = evidence.report.number == 1 and evidence.split and evidence.split[1] == 0
    if not (at_top and evidence.split and re.search(r"[^\W\d]", record.text)):
        return ""
    start = json.dumps(record.text[:20], ensure_ascii=False)
    in_code = f"start map() with `if ({_value_name(evidence)}.toString().startsWith({start})) return;`"
    for file in files_at(evidence.split[0], evidence.context)[:1]:
        return f"drop it with --skip-lines {file.original_line(1)}, or {in_code}"
    return in_code


def _map_method(evidence: JavaEvidence) -> Code | None:
    mapper = evidence.sources.declaration(evidence.record_method.owner) if evidence.record_method else None
    return mapper.method("map") if mapper else None


def _value_name(evidence: JavaEvidence) -> str:
    method = _map_method(evidence)
    return method.parameters[1][1] if method and len(method.parameters) > 1 else "value"
