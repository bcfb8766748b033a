"""Makes each way of stopping mrlab clean up as Ctrl-C does: `kill`, Ctrl-Break, and closing the window."""

import signal
import sys

if sys.platform == "win32":
    import ctypes
    import threading

    _CTRL_C, _CTRL_BREAK = 0, 1

    def _on_console_event(event: int) -> bool:
        """Windows calls this in a thread of its own."""
        if event == _CTRL_C:
            return False
        signal.raise_signal(signal.SIGINT)
        if event != _CTRL_BREAK:
            # The window is closing, and Windows ends the process as soon as this returns. It allows five seconds.
            threading.Event().wait()
        return True

    _HANDLER = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(_on_console_event)

    def stop_as_on_ctrl_c() -> None:
        ctypes.WinDLL("kernel32").SetConsoleCtrlHandler(_HANDLER, True)

else:

    def stop_as_on_ctrl_c() -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
