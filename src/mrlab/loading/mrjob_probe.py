"""Runs an mrjob script up to the point where its job would start, and prints the job's plan as JSON.

`mrjob_steps` ships this with the job's files and runs it as `PROBE JOBCONF SCRIPT ARGUMENTS…`, where JOBCONF holds the
properties from mrjob.conf. It may run inside the lab, so it cannot import mrlab.
mrjob 0.7 has no public way to describe a job, so this leans on the pinned version's private methods.
"""

import argparse
import json
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

# These are the options of mrjob's own that describe the job. Its others set up runners, and mrlab is the runner here.
JOB_OPTIONS = {"jobconf", "cmdenv", "libjars", "upload_files", "upload_archives", "upload_dirs"}
PLAN_MARK = "\nmrlab's plan: "


def describe(job: Any, configured: dict[str, str]) -> dict[str, Any]:
    from mrjob.compat import translate_jobconf
    from mrjob.conf import combine_jobconfs
    from mrjob.options import _parse_raw_args
    from mrjob.runner import _SORT_VALUES_JOBCONF, _SORT_VALUES_PARTITIONER

    known = JOB_OPTIONS | job._passthru_arg_dests | job._file_arg_dests
    for destination, option, values in _parse_raw_args(job.arg_parser, job._cl_args):
        if destination in known or not (option or values):
            continue
        if option:
            job.arg_parser.error(f"{option} is not passed to the tasks, and mrlab does not use mrjob's runners")
        job.arg_parser.error(f"{values[0]!r} is no option, and input files go before the --")

    settings = job._non_option_kwargs() | job._job_kwargs()
    sorting = _SORT_VALUES_JOBCONF if settings["sort_values"] else {}
    steps = job._steps_desc()
    for step in steps:
        layers = [sorting, configured, settings["jobconf"], step.get("jobconf") or {}]
        renamed = ({translate_jobconf(name, "2.10.2"): value for name, value in layer.items()} for layer in layers)
        step["jobconf"] = combine_jobconfs(*renamed)
    return {
        "steps": steps,
        "arguments": settings["extra_args"],
        "files": settings["upload_files"] + settings["upload_dirs"],
        "archives": settings["upload_archives"],
        "libjars": settings["libjars"],
        "environment": job.options.cmdenv or {},
        "partitioner": settings["partitioner"] or (_SORT_VALUES_PARTITIONER if sorting else None),
        "input_format": settings["hadoop_input_format"],
        "output_format": settings["hadoop_output_format"],
    }


def main() -> None:
    configured, name, *arguments = sys.argv[1:]
    script = os.path.abspath(name)
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(Path(script).parent))

    from mrjob.job import MRJob

    def answer(plan: dict[str, Any]) -> NoReturn:
        # The script may have printed, replaced sys.stdout or wrapped run() in a `try`, and none of that must matter.
        plan["folder"] = os.path.join(os.path.dirname(script), "")
        with open(1, "w", encoding="ascii") as stdout:
            stdout.write(PLAN_MARK + json.dumps(plan, default=str))
        os._exit(0)

    MRJob.execute = lambda job: answer(describe(job, json.loads(configured)))
    argparse.ArgumentParser.error = lambda self, message: answer({"refusal": message})  # type: ignore[method-assign]
    try:
        runpy.run_path(script, run_name="__main__")
    except Exception as error:
        # Show the traceback as it would be if the script ran by itself.
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != script:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        sys.exit(1)


if __name__ == "__main__":
    main()
