"""The diagnoses of a Java step. A rule takes the `JavaEvidence`, and returns a `Failure` if it knows the cause.

The first rule that applies is used, so those about the job's code and files come before those that blame a record.
"""

from collections.abc import Callable

from mrlab.diagnosis.evidence import Evidence
from mrlab.diagnosis.java import classes, code, compiler, driver, files, limits, records, types
from mrlab.diagnosis.java.evidence import JavaEvidence
from mrlab.diagnosis.rules import hadoop
from mrlab.model.failure import Failure
from mrlab.model.job import JavaStep


def _known_to_hadoop(evidence: JavaEvidence) -> Failure | None:
    failure = hadoop.known_message(evidence.general)
    return failure and evidence.failure(failure.cause, failure.advice)


RULES: tuple[Callable[[JavaEvidence], Failure | None], ...] = (
    limits.time_out,
    limits.flood,
    limits.own_exit,
    compiler.compiler_errors,
    classes.no_compiler,
    classes.too_new,
    files.absent_codec,
    classes.other_version,
    classes.missing_class,
    classes.no_instance,
    classes.mixed_apis,
    types.unreadable_fields,
    limits.out_of_memory,
    limits.endless_recursion,
    types.map_output_type,
    types.combiner_output_type,
    types.unusable_class,
    types.illegal_partition,
    types.comparator_without_keys,
    types.wrong_cast,
    types.null_written,
    files.foreign_file_system,
    files.missing_file,
    files.closed_file_system,
    files.output_exists,
    driver.misused_job,
    driver.missing_argument,
    driver.path_as_number,
    _known_to_hadoop,
    driver.own_exit,
    code.unset_property,
    code.unset_field,
    code.changed_while_read,
    records.bad_line,
    records.heading_in_the_reducer,
    records.bad_pair,
    code.unknown_exception,
)


def diagnose_java(general: Evidence, step: JavaStep) -> Failure | None:
    evidence = JavaEvidence(general, step)
    return next((failure for rule in RULES if (failure := rule(evidence))), None)
