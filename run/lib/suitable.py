"""Exits with 0 if this Python can run mrlab. Several of mrlab's libraries have no wheel for 32-bit Windows."""

import ensurepip  # noqa: F401
import sys

sys.exit(sys.version_info < (3, 11) or (sys.platform == "win32" and sys.maxsize < 2**32))
