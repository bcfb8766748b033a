import pytest
from support.edge_node import EdgeUser, ScriptUser, install_mrlab


@pytest.fixture
def hadoop_user(tmp_path, lab):
    """Reaches the shared lab as a real cluster is reached: by its `hadoop` command alone."""
    install_mrlab(lab)
    (tmp_path / "work").mkdir()
    return EdgeUser(tmp_path / "work", lab)


@pytest.fixture
def script_user(tmp_path, lab):
    (tmp_path / "work").mkdir()
    return ScriptUser(tmp_path / "work", lab)


@pytest.fixture(params=["lab", "hadoop"])
def engine_user(request):
    """Once on each of the engines that run a job on Hadoop."""
    return request.getfixturevalue(f"{request.param}_user")


@pytest.fixture(params=["lab", "hadoop", "script"])
def cluster_user(request):
    """Once on each of the three ways to Hadoop."""
    return request.getfixturevalue(f"{request.param}_user")
