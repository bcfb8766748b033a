"""Python imports this module before the task's script. It starts the hook, and then takes itself out of the way.

A cluster's `python` may be Python 2, which must be able to read this file.
"""

import os
import sys

_archive = os.path.dirname(os.path.abspath(__file__))
if sys.version_info >= (3, 6):  # noqa: UP036
    __import__("mrlab_hook.watch").watch.start(_archive)
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _archive]

# This module hides the user's or the system's own sitecustomize, so it imports that one now.
_this_module = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if __name__ not in str(error):
        raise
finally:
    sys.modules.setdefault(__name__, _this_module)
