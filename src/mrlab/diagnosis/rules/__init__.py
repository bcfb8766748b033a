"""The diagnoses. A rule takes the `Evidence`, and returns a `Failure` if it recognises the cause, or else None.

To add one, write the function in the file for its subject, and name it below. The first rule that applies is used,
so a rule about the job's code or files comes before those that blame a record.
"""

from collections.abc import Callable

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.rules import (
    code,
    commands,
    hadoop,
    imports,
    limits,
    mrjob_tasks,
    records,
    side_files,
    standard_input,
    windows,
)
from mrlab.model.failure import Failure

RULES: tuple[Callable[[Evidence], Failure | None], ...] = (
    hadoop.known_message,
    hadoop.unknown_message,
    limits.time_out,
    limits.out_of_memory,
    limits.flood,
    windows.missing_unix_program,
    commands.not_started,
    code.syntax_error,
    code.outdated_code,
    imports.hidden_module,
    imports.missing_module,
    standard_input.answered_prompt,
    side_files.missing_file,
    side_files.read_only_file,
    side_files.wrong_encoding,
    side_files.bad_content,
    standard_input.input_at_end,
    standard_input.missing_argument,
    standard_input.missing_heading,
    standard_input.empty_input,
    standard_input.empty_text_at_end,
    mrjob_tasks.unreadable_line,
    mrjob_tasks.unwritable_value,
    mrjob_tasks.not_a_pair,
    mrjob_tasks.wrong_parameters,
    mrjob_tasks.values_used_up,
    records.bad_record,
    records.input_of_another_form,
    records.unmatched_pattern,
    code.unknown_name,
    code.missing_key,
    code.wrong_type,
    code.still_none,
    code.unknown_exception,
    standard_input.stopped_reading,
    commands.exit_code,
)
