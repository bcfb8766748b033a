import pytest
from support.user import User


def _user(tmp_path, **environment):
    (tmp_path / "home").mkdir()
    return User(tmp_path / "home", {"MRLAB_CACHE": str(tmp_path / "cache"), **environment})


@pytest.fixture
def local_user(tmp_path):
    return _user(tmp_path, MRLAB_ON="local")


@pytest.fixture
def lab_user(tmp_path, lab):
    return _user(tmp_path, MRLAB_ON="lab", **lab.environment)


@pytest.fixture(params=["local", pytest.param("lab", marks=pytest.mark.cluster)])
def user(request):
    """Once on each engine."""
    return request.getfixturevalue(f"{request.param}_user")
