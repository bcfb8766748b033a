import pytest


@pytest.fixture
def shared_cache(tmp_path_factory, monkeypatch):
    """Keeps runs through the Python API out of the developer's own cache, and builds the hook only once."""
    monkeypatch.setenv("MRLAB_CACHE", str(tmp_path_factory.getbasetemp() / "diagnosis-cache"))
