"""What the text of a step's files says about the work that its trials need."""

import re
from dataclasses import dataclass

from mrlab.model.failure import Role
from mrlab.model.job import StreamingStep


@dataclass(frozen=True)
class Code:
    # If not, what the mappers wrote for one number of reducers holds for all.
    may_read_reducer_count: bool
    # If so, more hash seeds are tried: a set of two has the same order under every second one.
    names_a_set: bool
    # The roles that are plain mrjob methods. mrjob calls those once for each record or key, and never without one.
    left_to_mrjob: frozenset[Role]


def read_code(step: StreamingStep) -> Code:
    files = (file for each in step.files for file in (each.path, *each.path.rglob("*")) if file.is_file())
    text = b"\n".join([str(step.mapper).encode(errors="replace"), *(file.read_bytes() for file in files)])

    def has(pattern: str) -> bool:
        return re.search(pattern.encode(), text) is not None

    reads_count = has(r"job_reduces|reduce_tasks") or (
        has(r"environ|getenv|from_env") and has(r"reduces|reduce\.tasks")
    )
    commands: dict[Role, str | None] = {"mapper": step.mapper, "reducer": step.reducer}
    return Code(
        may_read_reducer_count=reads_count or bool(step.archives),
        names_a_set=has(r"\b(frozen)?set\b|\bhash\b|\{[^:{}\n]*\bfor\b"),
        left_to_mrjob=frozenset(
            role
            for role, command in commands.items()
            if re.match(rf"python3 .* --step-num=\d+ --{role}\b", command or "")
            and not has(rf"{role}_(init|final)|run_{role}|_pairs\b")
        ),
    )
