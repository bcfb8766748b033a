"""mrlab installed by pip, far from any checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.cluster import CHECKOUT, SAMPLE_COUNTS, copy_checkout, docker, run
from support.labs import UnstartedLab
from support.platforms import SCRIPTS, needs_git

from mrlab import __version__

pytestmark = needs_git

LITTER = ["jobs/wordcount/__pycache__/mapper.pyc", "jobs/wordcount/mapper.py~", "data/.DS_Store", ".env"]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    clone = copy_checkout(tmp_path_factory.mktemp("clone"))
    run("git", "init", "--quiet", cwd=clone)
    run("git", "add", ".", cwd=clone)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "All", cwd=clone)
    for name in LITTER:
        (clone / name).parent.mkdir(exist_ok=True)
        (clone / name).write_text("")
    return clone


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, clone)
    return next(folder.glob("*.whl"))


def find_python(version):
    candidates = [shutil.which(f"python{version}"), *Path.home().glob(f".pyenv/versions/{version}.*/bin/python")]
    for python in filter(None, candidates):
        if subprocess.run([python, "-c", "import ensurepip"], capture_output=True).returncode == 0:
            return python
    # Any supported Python will do on a machine that lacks this one.
    return sys.executable


@pytest.fixture(
    scope="module",
    params=[
        ("wheel", "3.13"),
        pytest.param(("wheel", "3.11"), marks=pytest.mark.slow),
        pytest.param(("git", "3.11"), marks=pytest.mark.slow),
        pytest.param(("git", "3.13"), marks=pytest.mark.slow),
    ],
    ids="-".join,
)
def scripts(request, clone, wheel, tmp_path_factory):
    source, version = request.param
    folder = tmp_path_factory.mktemp("venv")
    run(find_python(version), "-m", "venv", folder)
    package = wheel if source == "wheel" else f"git+{clone.as_uri()}"
    run(
        folder / SCRIPTS / "pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        CHECKOUT / "constraints.txt",
        package,
        "pytest",
    )
    return folder / SCRIPTS


def test_the_wheel_holds_the_lab_and_no_litter(clone, wheel):
    tracked = run("git", "ls-files", "hadoop", "jobs", "data", "docker-compose*.yml", ".env.example", cwd=clone).stdout

    names = zipfile.ZipFile(wheel).namelist()

    assert {name.removeprefix("mrlab/bundle/") for name in names if "/bundle/" in name} == set(tracked.split())
    assert "mrlab/py.typed" in names


@pytest.mark.parametrize("job", ["wordcount", "mrjob-wordcount"])
def test_a_job_runs_locally(scripts, job, tmp_path):
    (tmp_path / "in.txt").write_text("a b a\n")

    done = run(scripts / "mrlab", "run", job, "in.txt", "--on", "local", cwd=tmp_path)

    assert done.stdout.replace('"', "") == "a\t2\nb\t1\n"


@pytest.mark.cluster
def test_a_job_runs_on_the_lab(scripts, lab, tmp_path):
    done = run(scripts / "mrlab", "run", "wordcount", "--on", "lab", variables=lab.environment, cwd=tmp_path)

    assert done.stdout == SAMPLE_COUNTS


@pytest.mark.cluster
@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CONFIG_HOME moves the configuration folder on Linux")
def test_its_settings_are_the_users_and_it_mounts_nothing_of_the_host(scripts, tmp_path):
    (tmp_path / "mrlab").mkdir()
    (tmp_path / "mrlab/.env").write_text("MRLAB_PIP_MIRROR=from-the-configuration-folder\n")
    script = """if True:
        import subprocess, sys
        from mrlab.lab.settings import LabSettings, how_to_set
        settings = LabSettings.read({})
        subprocess.run(["docker", *settings.compose("--profile=*", "config", "--format=json")], env=settings.variables)
        print(how_to_set("X"), file=sys.stderr)"""

    done = run(scripts / "python", "-c", script, variables={"XDG_CONFIG_HOME": str(tmp_path)}, cwd=tmp_path)

    services = json.loads(done.stdout)["services"]
    assert services["client"]["environment"]["PIP_INDEX_URL"] == "from-the-configuration-folder"
    assert {mount["type"] for service in services.values() for mount in service.get("volumes", [])} == {"volume"}
    assert f"set X in {tmp_path}/mrlab/.env" in done.stderr


@pytest.mark.cluster
@pytest.mark.slow
def test_it_builds_and_starts_a_lab_of_its_own(scripts, tmp_path):
    with UnstartedLab() as lab:
        variables = {**lab.environment, "MRLAB_IMAGE": lab.project}
        try:
            done = run(scripts / "mrlab", "run", "wordcount", variables=variables, cwd=tmp_path)
            assert done.stdout == SAMPLE_COUNTS
            assert "Building the Hadoop image" in done.stderr
            assert "Building" not in run(scripts / "mrlab", "up", variables=variables).stderr
        finally:
            run(scripts / "mrlab", "reset", "--yes", variables=variables)
            docker("rmi", lab.project, check=False)


def test_version_and_completion(scripts):
    assert run(scripts / "mrlab", "--version").stdout == f"mrlab {__version__}\n"
    for line, expected in (("mrlab sta", "status"), ("mrlab up --wo", "--workers")):
        variables = {"_MRLAB_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        assert run(scripts / "mrlab", variables=variables).stdout.split() == [expected]


@pytest.mark.cluster
def test_without_the_extra_pytest_works_and_the_fixture_names_it(scripts, tmp_path):
    (tmp_path / "test_it.py").write_text("def test_plain(): pass\ndef test_cluster(hadoop_lab): pass\n")

    said = run(scripts / "pytest", "--tb=line", cwd=tmp_path, status=1).stdout

    assert "1 passed, 1 error" in said
    assert "install mrlab with its `testing` extra" in said
