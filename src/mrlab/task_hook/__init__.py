"""The hook that lets a Python task say where it was, and on which record, at the moment that it fails.

`in_task/` runs inside the task. `attach` ships it with a step, and `reports.py` reads what it wrote to standard error.
"""

from mrlab.task_hook.logs import plain_logs, separating_reports
from mrlab.task_hook.shipping import attach

__all__ = ["attach", "plain_logs", "separating_reports"]
