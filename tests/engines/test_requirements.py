"""What the installer of a job's packages makes of a machine that is in its way."""

import stat

from support.platforms import dead_proxy

from mrlab.engines.requirements import copy_files
from mrlab.model.job import ShippedFile


def test_a_dead_proxy_is_named(local_user):
    local_user.write({"job/mapper.py": "import absent", "job/requirements.txt": "absent", "in.txt": "a"})
    with dead_proxy() as variables:
        said = local_user.mrlab("run", "./job", "in.txt", status=1, **variables).stderr

    assert f"The proxy {variables['HTTPS_PROXY'].replace('ann:secret@', '')} does not answer." in said
    assert "Check the names" not in said


def test_a_cache_that_cannot_be_made_is_named(local_user):
    local_user.write({"job/mapper.py": "import absent", "job/requirements.txt": "absent", "in.txt": "a"})

    said = local_user.mrlab("run", "./job", "in.txt", status=1, MRLAB_CACHE=str(local_user.folder / "in.txt")).stderr

    assert "mrlab cannot write to its cache. Set MRLAB_CACHE" in said


def test_pip_can_build_in_its_copy_of_a_read_only_package(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "setup.py").touch(0o444)
    package.chmod(0o555)

    copy = copy_files([ShippedFile(package, "package")], tmp_path / "copy")

    assert [path.name for path in copy.rglob("*") if path.stat().st_mode & stat.S_IWUSR] == ["package", "setup.py"]
