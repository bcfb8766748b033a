"""On a machine that other people can log in to, the lab has a key."""

import re
import signal
from urllib.parse import urlsplit

import psutil
import pytest
import urllib3
from playwright.sync_api import expect
from support.applications import final_state
from support.browser import chromium
from support.cluster import (
    CHECKOUT,
    SAMPLE_COUNTS,
    HeldJob,
    container,
    docker,
    eventually,
    finish,
    get_json,
    mrlab,
    path_without_python,
    read_file,
    run,
    start_mrlab,
    webhdfs,
    write_file,
)
from support.labs import ANN, BOB, UnstartedLab, ide_variables, pretend_accounts, write_command

from mrlab.lab.choices import Choice, recall, remember

SERVICES = ["libvirt-qemu:x:64055:108::/:/usr/sbin/nologin", "builder:x:30001:30000::/:/bin/false"]


@pytest.mark.parametrize(
    ("machine", "has_key"),
    [
        pytest.param({"accounts": [ANN, *SERVICES]}, False, id="a laptop"),
        pytest.param({"accounts": [ANN, BOB]}, True, id="a shared machine"),
        pytest.param({"accounts": [ANN, BOB], "system": "Darwin"}, False, id="a Mac"),
        pytest.param({"accounts": [], "uid": 1_234_567}, True, id="accounts in a directory"),
        pytest.param({"accounts": [ANN], "uid": 0, "sudo": "1000", "password": "$6$x"}, False, id="sudo on a laptop"),
        pytest.param({"accounts": [ANN, BOB], "uid": 0, "sudo": "1000"}, True, id="sudo on a shared machine"),
        pytest.param({"accounts": [], "uid": 0}, False, id="root alone"),
        pytest.param({"accounts": [ANN], "uid": 0}, False, id="root and a locked account"),
        pytest.param(
            {"accounts": [ANN], "uid": 0, "password": "$6$x", "groups": "sudo"}, False, id="root and its owner"
        ),
        pytest.param({"accounts": [ANN], "uid": 0, "password": "$6$x"}, True, id="root and a student"),
        pytest.param({"accounts": [ANN, BOB], "uid": 0}, True, id="root and a class"),
    ],
)
@pytest.mark.unix("only Linux gets a key")
def test_which_machines_get_a_key(machine, has_key, tmp_path):
    pretend_accounts(tmp_path, machine["accounts"], machine.get("password", "!"))
    write_command(tmp_path, "id", f"[ $1 = -u ] && echo {machine.get('uid', 1000)} || echo {machine.get('groups', '')}")
    write_command(tmp_path, "uname", f"echo {machine.get('system', 'Linux')}")
    variables = {"PATH": str(tmp_path), "SUDO_UID": machine.get("sudo", "")}

    keys = {run(CHECKOUT / "hadoop/libexec/new-key", variables=variables).stdout for _ in range(2)}

    if has_key:
        assert len(keys) == 2
        assert all(re.fullmatch(r"[0-9a-f]{32}\n", key) for key in keys)
    else:
        assert keys == {""}


@pytest.fixture(scope="module")
def shared_machine(tmp_path_factory):
    """The variables of a user who has not set MRLAB_KEY, on a machine with other accounts and no Python on PATH."""
    folder = tmp_path_factory.mktemp("shared-machine") / "bin"
    path = path_without_python(folder)
    pretend_accounts(folder, [ANN, BOB])
    return {"PATH": path, "MRLAB_KEY": ""}


@pytest.fixture(scope="module")
def lab(shared_machine):
    """A lab that was running without a key until `mrlab up` gave it one."""
    with UnstartedLab() as lab:
        variables = {**ide_variables(lab), **shared_machine}
        lab.environment_without_key = variables
        run("docker", "compose", "--profile", "ide", "up", "--wait", variables=variables, cwd=CHECKOUT)
        remember(lab.cluster.requested, Choice.IDE_PORT, variables["MRLAB_IDE_PORT"])
        assert "started without a key" in mrlab("status", variables=variables).stdout
        up = mrlab("up", variables=variables)
        lab.printed, lab.noted = up.stdout, up.stderr
        lab.key = re.search(r"/key/(\w+)", lab.printed)[1]
        write_file(lab, "/user/root/secret.txt", "my marks")
        yield lab


def without_key(url):
    return re.sub(r"/key/\w+", "", url)


def status_of(method, url, **options):
    return urllib3.request(method, url, redirect=False, timeout=60, **options).status


def command_lines():
    return " ".join(" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))


@pytest.mark.cluster
class TestALabWithAKey:
    def test_the_printed_links_carry_it_and_it_outlasts_up(self, lab):
        links = re.findall(r"http\S+", lab.printed)

        assert links == [lab.yarn_url, lab.hdfs_url, lab.history_url]
        assert all(link.endswith(f"/key/{lab.key}") for link in links)
        assert mrlab("up", variables=lab.environment_without_key).stdout == lab.printed

    def test_hdfs_is_closed_without_it(self, lab):
        path = "/user/root/secret.txt"
        requests = [("DELETE", webhdfs(lab, path, "DELETE")), ("GET", webhdfs(lab, "/", "LISTSTATUS"))]
        requests += [("GET", f"{lab.hdfs_url}/{page}") for page in ("", "jmx", "fsck?path=/&files=1", "imagetransfer")]
        for method, operation in (("GET", "OPEN"), ("PUT", "CREATE&overwrite=true"), ("POST", "APPEND")):
            on_namenode = webhdfs(lab, path, operation)
            on_datanode = urllib3.request(method, on_namenode, redirect=False).headers["Location"]
            requests += [(method, on_namenode), (method, on_datanode)]
        cookie = f"mrlab-key-{urlsplit(lab.hdfs_url).port}"

        for method, url in requests:
            assert status_of(method, without_key(url)) == 403, url
            for wrong in ("", lab.key[:-1], f"{lab.key}0"):
                assert status_of(method, url.replace(lab.key, wrong)) == 403, url
                assert status_of(method, without_key(url), headers={"Cookie": f"{cookie}={wrong}"}) == 403, url

        assert read_file(lab, path) == "my marks"

    def test_the_containers_own_address_is_closed_too(self, lab):
        template = "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"
        address = docker("inspect", "--format", template, container(lab, "network")).strip()
        url = webhdfs(lab, "/user/root", "LISTSTATUS").replace("localhost", address)

        assert status_of("GET", url, headers={"Host": "localhost"}) == 200
        assert status_of("GET", without_key(url), headers={"Host": "localhost"}) == 403

    def test_yarn_can_be_read_but_not_changed_without_it(self, lab, tmp_path):
        job = HeldJob(lab, tmp_path)
        job.wait_for_mapper()
        yarn, history = without_key(lab.yarn_url), without_key(lab.history_url)
        (application,) = (app["id"] for app in get_json(f"{yarn}/ws/v1/cluster/apps?states=RUNNING")["apps"]["app"])
        nodemanager = yarn.removesuffix("88") + "42"
        pages = [f"{yarn}/cluster", f"{yarn}/proxy/{application}/", f"{history}/jobhistory", f"{nodemanager}/node"]
        pages += [f"{daemon}/conf" for daemon in (yarn, history, nodemanager)]

        for page in pages:
            reply = urllib3.request("GET", page, timeout=60)
            assert reply.status == 200, page
            assert lab.key not in f"{reply.headers} {reply.data}"
        assert status_of("PUT", f"{yarn}/ws/v1/cluster/apps/{application}/state", json={"state": "KILLED"}) == 403
        for daemon in (yarn, history, nodemanager, f"{yarn}/proxy/{application}"):
            for page in ("logLevel", "log%4Cevel"):
                assert status_of("GET", f"{daemon}/{page}?log=org&level=OFF") == 403
        assert lab.key not in command_lines()

        job.process.send_signal(signal.SIGINT)
        assert final_state(lab, finish(job.process).stderr)["finalStatus"] == "KILLED"

    def test_a_run_links_with_it_and_stores_it_nowhere(self, lab, tmp_path):
        variables = {**lab.environment_without_key, "MRLAB_CACHE": str(tmp_path / "cache")}

        done = mrlab("run", "wordcount", "--output", "counts", variables=variables, cwd=tmp_path)

        assert done.stdout == SAMPLE_COUNTS
        assert f"{lab.yarn_url}/proxy/application_" in done.stderr
        assert not [file for file in tmp_path.rglob("*") if file.is_file() and lab.key.encode() in file.read_bytes()]
        assert lab.key not in docker("logs", container(lab, "namenode"))

    def test_a_shell_keeps_it_out_of_the_list_of_processes(self, lab, tmp_path):
        script = "echo $MRLAB_KEY >key; until [ -e done ]; do sleep 0.1; done"
        shell = start_mrlab("shell", "sh", "-c", script, variables=lab.environment_without_key, cwd=tmp_path)
        eventually((tmp_path / "key").exists)

        seen = command_lines()

        (tmp_path / "done").touch()
        finish(shell)
        assert (tmp_path / "key").read_text() == f"{lab.key}\n"
        assert lab.key not in seen

    def test_a_browser_needs_the_link_once(self, lab):
        expect.set_options(timeout=60_000)
        with chromium() as browser:
            page = browser.new_page()
            browse = f"{without_key(lab.hdfs_url)}/explorer.html#/user/root"
            assert page.goto(browse).status == 403
            assert "mrlab status" in page.inner_text("body")

            page.goto(lab.yarn_url)
            assert lab.key not in page.url
            page.goto(browse)
            page.click("[data-target='#modal-upload-file']")
            file = {"name": "new.txt", "mimeType": "text/plain", "buffer": b"uploaded"}
            page.set_input_files("#modal-upload-file-input", file)
            page.click("#modal-upload-file-button")
            page.get_by_text("new.txt").click()
            page.click("#file-info-preview-head")
            expect(page.locator("#file-info-preview-body")).to_have_value("uploaded")
            with page.expect_download() as download:
                page.click("#file-info-download")
            assert download.value.path().read_text() == "uploaded"

    def test_hdfs_own_ports_stay_closed(self, lab):
        assert "HDFS is closed to IDEs. The lab has a key" in lab.noted
        assert recall(lab.cluster.requested, Choice.IDE_PORT) == ""

        assert "MRLAB_KEY=none" in mrlab("up", "--ide", variables=lab.environment_without_key, status=1).stderr

        assert container(lab, "ide") not in docker("ps", "--all")
        by_hand = ["docker", "compose", "run", "--rm", "--no-deps", "--no-TTY", "ide"]
        assert "stay closed" in run(*by_hand, variables=lab.environment_without_key, cwd=CHECKOUT, status=78).stderr
