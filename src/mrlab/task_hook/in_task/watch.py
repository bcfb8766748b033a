"""Notices how a script ends, at next to no cost until then, and writes the report to standard error."""

import _thread
import atexit
import builtins
import faulthandler
import os
import sys

from . import MARK, MEASURE_MEMORY, STOP_FILE
from .standard_input import StandardInput

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

    # A frame, with the line and the instruction that it was on.
    Call = tuple[FrameType, int, int]
else:
    import _signal as signal  # The module `signal` would import `enum`, which takes longer than all the rest.

# A script that has used up its address space leaves none for the report. Untouched, this takes no real memory.
_RESERVE_BYTES = 8 << 20
_LONGEST_STACK = 12
# The JVM does not append to its log, so its own last lines land on top of what the hook adds there.
_ROOM_FOR_JVM = 4096


def start(archive: str) -> None:
    _restore_python_path(os.path.basename(archive))
    if sys.platform in ("win32", "darwin") and hasattr(sys, "addaudithook"):
        from .linux_paths import enforce

        enforce()
    # Only with a delimiter of the job's own does Hadoop hand on a CR. Python on Windows would take it for a line end.
    if sys.platform == "win32" and "textinputformat_record_delimiter" in os.environ and sys.stdin is not None:
        sys.stdin.reconfigure(newline="\n")  # type: ignore[union-attr]
    # After a shell's `2>&1` the report would become part of the job's data. Windows gives its pipes no numbers.
    merged = os.fstat(2).st_ino != 0 and os.path.sameopenfile(1, 2)
    if merged:
        return
    is_reducer = os.environ.get("mapreduce_task_ismap") == "false"
    if is_reducer and MEASURE_MEMORY.replace(".", "_") in os.environ:
        from .memory import measure

        measure()  # The watch keeps the latest input, which would count as the script's memory.
    elif sys.stdin is not None:
        Watch(archive).install()


class Watch:
    def __init__(self, archive: str) -> None:
        self._archive = archive
        self._process = os.getpid()
        limited = _has_address_limit()
        self._input = StandardInput(sys.stdin, keeps_reader=limited)
        self._reserve = bytes(_RESERVE_BYTES if limited else 0)
        self._exit: "tuple[int, list[Call], BaseException | None] | None" = None
        self._remarks: "dict[str, Any]" = {}
        self._written = b""
        self._stderr = 2

    def install(self) -> None:
        atexit.register(self._on_end)
        self._watch_exits()
        self._watch_prompts()
        if any(word.startswith("--step-num") for word in getattr(sys, "argv", [])):
            self._watch_prints()
        # Python itself needs memory to print the traceback of a MemoryError.
        sys.excepthook = self._on_exception
        if sys.platform == "win32":
            # The signal needs a console and ends no wait. The thread cannot run while compiled code is busy.
            signal.signal(signal.SIGBREAK, self._on_signal)
            _thread.start_new_thread(self._await_stop_file, (_thread.get_ident(),))
        elif signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            signal.signal(signal.SIGTERM, self._on_signal)
            faulthandler.register(signal.SIGTERM, file=2, all_threads=False, chain=True)

    def _watch_exits(self) -> None:
        """Python calls no hook for a SystemExit, so the script gets a subclass that notes where it was made."""
        watch = self

        class Exit(SystemExit):
            def __init__(self, *arguments: object) -> None:
                super().__init__(*arguments)
                watch._exit = None
                if self.code is not None and self.code != 0:
                    code = self.code if isinstance(self.code, int) else 1
                    watch._exit = (code, _calls_from(sys._getframe(1)), sys.exc_info()[1])

        def exit(status: object = None) -> None:
            raise Exit() if status is None else Exit(status)

        Exit.__name__, Exit.__qualname__, Exit.__module__ = "SystemExit", "SystemExit", "builtins"
        vars(builtins)["SystemExit"] = Exit
        vars(sys)["exit"] = exit

    def _watch_prompts(self) -> None:
        plain_input = builtins.input

        def input(prompt: object = "") -> str:
            if prompt and "prompt" not in self._remarks:
                self._remark("prompt")
            return plain_input(prompt)

        vars(builtins)["input"] = input

    def _watch_prints(self) -> None:
        """mrjob writes its records as bytes, so any text on standard output comes from the user's own code."""
        stdout = sys.stdout

        def write(text: str) -> int:
            vars(stdout).pop("write", None)
            self._remark("printed")
            return stdout.write(text)

        vars(stdout)["write"] = write

    def _remark(self, name: str) -> None:
        for place in self._frames(_calls_from(sys._getframe()))[:1]:
            self._remarks.setdefault(name, place)

    def _on_exception(self, *exception: "Any") -> None:
        self._reserve = b""
        sys.__excepthook__(*exception)

    def _on_end(self) -> None:
        self._reserve = b""
        error = getattr(sys, "last_value", None)
        if os.getpid() != self._process:
            return
        if isinstance(error, MemoryError):
            calls = self._lost_call(calls_of(error)) + calls_of(error)
            self._write(event="exception", frames=self._frames(calls), error=("MemoryError", ""))
        elif error is not None:
            self._report("exception", calls_of(error), error)
        elif self._exit:
            code, calls, error = self._exit
            self._report("exit", calls, error, exit_code=code)
        else:
            if not self._input.was_read:
                self._remarks["never_read"] = sys.argv[0]
            line = self._input.latest_line()
            if line.endswith(b"\t") and line.count(b"\t") == 1 and _reads_hadoops_rows():
                self._remarks["tab_ended"] = (sys.argv[0], line[-80:].decode(errors="ignore"))
            if self._remarks:
                self._write(event="finished", **self._remarks)

    def _on_signal(self, number: int, frame: "FrameType | None") -> None:
        try:
            if os.getpid() == self._process:
                self._reserve = b""
                self._report("stopped", _calls_from(frame), None)
                self._keep_in_container_log()
        finally:
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)

    def _await_stop_file(self, main_thread: int) -> None:
        from time import sleep

        path = os.path.join(os.environ.get("TMPDIR", ""), STOP_FILE)
        while not os.path.exists(path):
            sleep(0.1)
        # The script runs on meanwhile, and a flood from it would push the report out of the log.
        self._stderr = os.dup(2)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        self._report("stopped", _calls_from(sys._current_frames()[main_thread]), None)
        os._exit(1)

    def _report(self, event: str, calls: "list[Call]", error: "BaseException | None", **facts: object) -> None:
        """Writes the line first, since the task may be killed before the record has been worked out."""
        try:
            self._write(
                event=event, frames=self._frames(calls), python=sys.version.split()[0], **facts, **self._remarks
            )
            _import_only_libraries()
            from .facts import gather

            calls = calls_of(error) if error else calls
            for name, value in gather(calls, self._own(calls), error, self._input):
                self._write(**{name: value})
        except Exception:
            pass  # A fault in the hook must never bury the script's own error. The facts so far stand.

    def _lost_call(self, calls: "list[Call]") -> "list[Call]":
        """Returns the call that was reading the input, if Python had no memory left to put it in the traceback."""
        _import_only_libraries()
        from opcode import opname

        frame = self._input.reader
        if frame is None or any(frame is call[0] for call in calls):
            return []
        ended_well = opname[frame.f_code.co_code[frame.f_lasti]].startswith(("RETURN", "YIELD", "RESUME"))
        return [] if ended_well or not frame.f_lineno else [(frame, frame.f_lineno, frame.f_lasti)]

    def _frames(self, calls: "list[Call]") -> "list[tuple[str, int]]":
        return [(frame.f_code.co_filename, line) for frame, line, _ in self._own(calls)[:_LONGEST_STACK]]

    def _own(self, calls: "list[Call]") -> "list[Call]":
        """Returns the calls that run the user's code, and not a library's or the hook's."""

        def is_own(frame: "FrameType") -> bool:
            path = frame.f_code.co_filename
            if path.startswith("<") or os.path.basename(self._archive) in path or _is_library(path):
                return False
            # The frames of compiled libraries name source files that do not exist.
            return frame.f_globals.get("__name__") == "__main__" or (os.path.isfile(path) and not _is_installed(path))

        return [call for call in calls if is_own(call[0])]

    def _write(self, **facts: object) -> None:
        start = f"{MARK} {self._process} {os.environ.get('mapreduce_task_attempt_id', '-')}"
        lines = "".join(f"{start} {name} {value!a}\n" for name, value in facts.items()).encode()
        self._written += lines
        try:
            sys.stderr.flush()
        except (OSError, ValueError, RuntimeError, AttributeError):
            pass  # The script closed or replaced the stream, or the signal came in the middle of a write to it.
        try:
            os.write(self._stderr, lines)
        except OSError:
            pass  # The JVM that was reading has ended.

    def _keep_in_container_log(self) -> None:
        """YARN stops the task's JVM with the same signal, often before it has copied the report to the log."""
        import time

        for folder in filter(None, os.environ.get("LOG_DIRS", "").split(",")):
            path = os.path.join(folder, "stderr")
            if os.path.exists(path):
                time.sleep(0.05)
                with open(path, "r+b") as log:
                    log.seek(max(0, os.path.getsize(path) - 4 * len(self._written)))
                    if self._written not in log.read():
                        log.write(b"\n" + b" " * _ROOM_FOR_JVM + self._written)


def calls_of(error: BaseException) -> "list[Call]":
    """Returns the calls that the exception passed through, innermost first."""
    calls = []
    entry = error.__traceback__
    while entry:
        calls.append((entry.tb_frame, entry.tb_lineno, entry.tb_lasti))
        entry = entry.tb_next
    # An exception that is being handled has not yet reached the callers of the function that caught it.
    return calls[::-1] + (_calls_from(calls[0][0].f_back) if calls else [])


def _calls_from(frame: "FrameType | None") -> "list[Call]":
    calls = []
    while frame:
        calls.append((frame, frame.f_lineno, frame.f_lasti))
        frame = frame.f_back
    return calls


def _has_address_limit() -> bool:
    """True under `ulimit -v`, where a script that hoards gets a MemoryError and is not killed."""
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def _reads_hadoops_rows() -> bool:
    """True in a reducer, and in a mapper that reads a part file."""
    return os.path.basename(os.environ.get("mapreduce_map_input_file", "part-")).startswith("part-")


def _is_library(path: str) -> bool:
    """True for the standard library and for the packages that are installed beside it."""
    return path.startswith(os.path.dirname(os.__file__) + os.sep) or "-packages" in path or "DLLs" in path


def _is_installed(path: str) -> bool:
    """True for a package in a folder that pip filled, as it does for requirements.txt."""
    folder = os.path.dirname(path)
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder = os.path.dirname(folder)
    return os.path.isdir(folder) and any(name.endswith(".dist-info") for name in os.listdir(folder))


def _import_only_libraries() -> None:
    """One of the job's own files may have the name of a module that the report needs."""
    sys.path[:] = [entry for entry in sys.path if _is_library(entry + os.sep)]


def _restore_python_path(archive: str) -> None:
    """Gives the script and its children the PYTHONPATH that they would have with no hook."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if archive not in entries:
        return
    # -cmdenv overrides a value that the cluster gives its containers. If only the hook needed it, that is put back.
    hook_alone = f"PYTHONPATH={archive}" in os.environ.get("stream_addenvironment", "").split()
    inherited = next((path for path in _ancestors_paths() if archive not in path), []) if hook_alone else []
    position = entries.index(archive)
    entries[position : position + 1] = inherited
    sys.path[position:position] = [os.path.abspath(entry) for entry in inherited]
    if entries:
        os.environ["PYTHONPATH"] = os.pathsep.join(entries)
    else:
        del os.environ["PYTHONPATH"]


def _ancestors_paths() -> "Iterator[list[str]]":
    """Yields the PYTHONPATH of each process above this one in a YARN container, the nearest first."""
    process = str(os.getppid())
    while "CONTAINER_ID" in os.environ:
        try:
            with open(f"/proc/{process}/environ", "rb") as environ, open(f"/proc/{process}/stat", "rb") as stat:
                variables, process = environ.read().split(b"\0"), stat.read().rpartition(b")")[2].split()[1].decode()
        except OSError:
            return
        values = [os.fsdecode(item.partition(b"=")[2]) for item in variables if item.startswith(b"PYTHONPATH=")]
        yield [entry for value in values for entry in value.split(os.pathsep)]
