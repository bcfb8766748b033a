"""What can be seen in a mapper's output without another run."""

from mrlab.tools.check.bench import StepRun


def without_separator(run: StepRun) -> list[bytes]:
    separator = run.keys.map_output.separator
    return [line for line in b"".join(run.mapped).splitlines() if separator not in line]


def lacks_sort_field(run: StepRun) -> bool:
    keys = {key for key, _ in run.records}
    separator = run.keys.field_separator
    return bool(keys) and any(all(field.text(key, separator) is None for key in keys) for field in run.keys.sort_fields)
