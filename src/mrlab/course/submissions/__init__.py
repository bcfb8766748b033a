"""From a class's folder or zip to the job that each student handed in."""

from mrlab.course.submissions.files import CannotUnpack
from mrlab.course.submissions.finding import Found, cannot_unpack, find_job_in, fingerprint
from mrlab.course.submissions.roster import Submission, open_class
from mrlab.course.submissions.search_process import find_job_with_limits

__all__ = [
    "CannotUnpack",
    "Found",
    "Submission",
    "cannot_unpack",
    "find_job_in",
    "find_job_with_limits",
    "fingerprint",
    "open_class",
]
