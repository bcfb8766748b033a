"""What an upload shows on standard error."""

import sys
from types import SimpleNamespace

import pytest

from mrlab.cli import progress
from mrlab.watcher import Amount

TOTAL = Amount(5000, 5_000_000)


@pytest.fixture
def upload(monkeypatch, capsys):
    def upload(files_by_second):
        clock = SimpleNamespace(monotonic=lambda: 100)
        monkeypatch.setattr(progress, "time", clock)
        with progress.ProgressPrinter() as printer:
            for second, files in files_by_second.items():
                clock.monotonic = lambda second=second: 200 + second
                printer.uploading(Amount(files, files * 1000), TOTAL)
            printer.uploaded(TOTAL)
        printed = capsys.readouterr()
        assert printed.out == ""
        return printed.err

    return upload


def test_with_no_terminal_there_is_a_line_every_few_seconds(upload):
    assert upload({0: 0, 1: 500, 4: 2000, 5: 2500, 8: 4000, 10: 4990}).splitlines() == [
        "  upload  2,000 of 5,000 files, 2.0 MB of 5.0 MB",
        "  upload  4,000 of 5,000 files, 4.0 MB of 5.0 MB",
        "  upload  5,000 files, 5.0 MB, in 10.0 s",
    ]


def test_a_quick_upload_shows_nothing(upload):
    assert upload({0: 0, 0.2: 4000}) == ""


def test_a_terminal_gets_a_bar(upload, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for name, value in {"TERM": "xterm", "COLUMNS": "120", "TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1"}.items():
        monkeypatch.setenv(name, value)
    shown = upload({0: 0, 1: 2000})
    assert "2,000 of 5,000 files" in shown
    assert "40%" in shown
