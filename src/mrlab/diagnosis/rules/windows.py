"""A task names a Unix program, and runs on Windows."""

import re

from mrlab.diagnosis.evidence import Evidence
from mrlab.engines.local.unix_tools import LACKING
from mrlab.model.failure import Ending, Failure

_SOMETHING_ELSE = {"bash": "starts WSL", "find": "searches for text", "sort": "has other options and another order"}


def missing_unix_program(evidence: Evidence) -> Failure | None:
    missing = re.search(rf"{LACKING} (\w+)$", evidence.incident.detail)
    if evidence.incident.ending is not Ending.NOT_STARTED or not missing:
        return None
    name = missing[1]
    cause = f"The {evidence.who} needs the Unix program {name}, which Windows does not have."
    if name in _SOMETHING_ELSE:
        cause += f" Windows's own {name} {_SOMETHING_ELSE[name]}."
    return evidence.failure(
        cause,
        "Run the job with --on lab, whose tasks run on Linux. Or install Git for Windows from https://git-scm.com/ "
        "and open a new window: mrlab uses the Unix programs that come with it.",
    )
