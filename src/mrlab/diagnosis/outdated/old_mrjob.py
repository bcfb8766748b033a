"""What mrjob renamed or removed in 0.5 and 0.6. Most books and courses were written before that."""

import re
from functools import partial

from mrlab.diagnosis.outdated.statements import Rewrite

_rewrite = partial(Rewrite, "an old mrjob")
_RENAMED = {
    "configure_options": "configure_args",
    "load_options": "load_args",
    "add_passthrough_option": "add_passthru_arg",
    "add_file_option": "add_file_arg",
    "pass_through_option": "pass_arg_through",
    "option_parser": "arg_parser",
    "get_jobconf_value": "jobconf_from_env",
}
_TYPES = {"int": "int", "long": "int", "float": "float", "str": "str", "string": "str"}


def rewrites(source: str) -> list[Rewrite]:
    found = [_rewrite(rf"\b{old}\b", new, error=old) for old, new in _RENAMED.items()]
    found += [
        _rewrite(
            rf"""(add_passthru_arg\(.*\btype\s*=\s*)['"]({"|".join(_TYPES)})['"]""",
            lambda option: option[1] + _TYPES[option[2]],
            error="is not callable",
        ),
        _rewrite(r"\bself\.mr\(\s*([\w.]+)\s*,\s*([\w.]+)\s*\)", r"MRStep(mapper=\1, reducer=\2)", error="'mr'"),
        _rewrite(r"\bself\.mr\(", "MRStep(", error="'mr'"),
        _rewrite(r"\bMRJobStep\b", "MRStep", error="MRJobStep"),
        _rewrite(
            r"\bstream_output\(\)",
            r"\g<0>",
            error="stream_output",
            by_hand="loop over job.parse_output(runner.cat_output()), which gives keys and values.",
        ),
    ]
    if re.search(r"\bself\.mr\(", source) and not re.search(r"import .*\bMRStep\b", source):
        found.append(_rewrite(r"^from mrjob\.job import .*", r"\g<0>\nfrom mrjob.step import MRStep", error="'mr'"))
    return found
