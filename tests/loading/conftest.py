import pytest

import mrlab


class Notes(mrlab.Watcher):
    def __init__(self):
        self.lines = []

    def note(self, text):
        self.lines.append(text)

    def __contains__(self, text):
        return any(text in line for line in self.lines)


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def here(local_user, monkeypatch):
    """A user who calls the Python API from a home folder of their own."""
    monkeypatch.chdir(local_user.folder)
    monkeypatch.delenv("MRJOB_CONF", raising=False)
    for name, value in {
        **local_user.environment,
        **dict.fromkeys(["HOME", "USERPROFILE"], str(local_user.folder)),
    }.items():
        monkeypatch.setenv(name, value)
    return local_user
