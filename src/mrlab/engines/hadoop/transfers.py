"""Runs uploads or downloads side by side."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

# A small file's time goes into waiting for the NameNode and the DataNode in turn, so several travel at once.
AT_ONCE = 8
POLL_SECONDS = 0.2


class Transfers:
    """`report` is called several times a second while transfers run, in the caller's thread."""

    def __init__(self, report: Callable[[], object] = lambda: None) -> None:
        # This is set after a failure or Ctrl-C. A long transfer should then end early.
        self.stopped = threading.Event()
        self._report = report

    def run(self, transfers: Iterable[Callable[[], None]]) -> None:
        """Raises the first failure. Even then, no transfer is still running when it returns."""
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            pending = {pool.submit(transfer) for transfer in transfers}
            while pending:
                done, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if pending:
                    self._report()
        finally:
            self.stopped.set()
            pool.shutdown(cancel_futures=True)
