import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
import urllib3
from support.lesson_runs import DATA, ROOT

from mrlab.model.errors import UsageError
from mrlab.serving import load_recommendations, make_app

SERVE = [sys.executable, "-m", "mrlab", "serve"]
ZHANGSAN = "港台经典歌曲\n港台畅销曲大全"


@contextmanager
def running(command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8") as service:
        try:
            yield next(match[1] for line in service.stderr if (match := re.match(r"Try (http://[^/]+)", line)))
        finally:
            service.send_signal(signal.SIGTERM)
        assert "Traceback" not in service.stderr.read()


def load(folder, content, **options):
    (folder / "items.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_recommendations(folder / "items.txt", **options)


def test_the_tutorials_requests():
    answers = {"/?userid=zhangsan": ZHANGSAN, "/?userid=nobody": "no rec!", "/": "no rec!", "/test": "222"}
    with running([*SERVE, DATA / "file.test", "--port", "0"]) as address:
        assert address.startswith("http://127.0.0.1:")
        for path, answer in answers.items():
            response = urllib3.request("GET", address + path)
            assert (response.status, response.data.decode()) == (200, answer)
            assert response.headers["Content-Type"] == "text/plain; charset=utf-8"


def test_a_name_typed_into_curl_unescaped(tmp_path):
    (tmp_path / "items.txt").write_text("张三\t歌\n", encoding="utf-8")
    with (
        running([*SERVE, tmp_path / "items.txt", "--port", "0"]) as address,
        socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as connection,
        connection.makefile("rb") as response,
    ):
        connection.sendall("GET /?userid=张三 HTTP/1.0\r\nHost: localhost\r\n\r\n".encode())
        assert response.read().decode().endswith("\r\n\r\n歌")


@pytest.fixture
def recommend_script(tmp_path):
    """In a folder with a space, beside a launcher that uses the tests' own mrlab."""
    folder = tmp_path / "my lab" / "run"
    folder.mkdir(parents=True)
    (folder / "mrlab").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m mrlab "$@"\n')
    (folder / "mrlab").chmod(0o755)
    return [shutil.copy(ROOT / "run" / "recommend.sh", folder), "--on", "local"]


@pytest.mark.unix("recommend.sh is for bash")
def test_recommend_shows_a_command_that_serves_its_result(recommend_script):
    run = subprocess.run([*recommend_script, "--port", "0"], capture_output=True, encoding="utf-8", check=True)
    assert "zhangsan\t" + ZHANGSAN.replace("\n", "\x01") in run.stdout
    command = run.stderr.rpartition("To serve this result: ")[2]
    with running(["bash", "-c", f"exec {command}"]) as address:
        assert urllib3.request("GET", f"{address}/?userid=zhangsan").data.decode() == ZHANGSAN


@pytest.mark.unix("recommend.sh is for bash")
def test_recommend_serves_all_its_part_files(recommend_script):
    with running([*recommend_script, "--serve", "--port=0", "--reducers", "3"]) as address:
        for user in ("zhangsan", "lisi", "wangwu"):
            assert len(urllib3.request("GET", f"{address}/?userid={user}").data.splitlines()) == 2


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        run = subprocess.run([*SERVE, DATA / "file.test", f"--port={port}"], capture_output=True, text=True, timeout=60)
    assert run.returncode == 2
    assert f"Port {port} is in use" in run.stderr


@pytest.mark.parametrize(
    "content",
    [
        "张三\ta b\x01c",
        "张三\ta b^Ac\n",
        "张三        a b^Ac\n",
        "\ufeff\r\n 张三 \t a b ^A c^A\t\r\n\r\n",
        '"张三"\t"a b^Ac"\r张三\ta b^Ac',
        "张三\ta b^Ac\n".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(content, tmp_path):
    assert load(tmp_path, content) == {"张三": ["a b", "c"]}


def test_encoding_and_heading_options(tmp_path):
    content = "推荐\n张三\t歌\n".encode("gbk")
    with pytest.raises(UsageError, match="--encoding"):
        load(tmp_path, content)
    assert load(tmp_path, content, encoding="gbk", skip_lines=1) == {"张三": ["歌"]}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("lisi,a^Ab", "no tab or space follows the user"),
        ("\ta^Ab", "does not begin with a user"),
        ("lisi\ta\t5", "more than two columns"),
        ("ann\tb", "an earlier line gives 'ann' other items"),
    ],
)
def test_a_bad_line_is_named(line, reason, tmp_path):
    with pytest.raises(UsageError, match=rf"items\.txt, line 2: .*{reason}"):
        load(tmp_path, f"ann\ta\n{line}\n")


def test_a_path_with_no_result_is_named(tmp_path):
    with pytest.raises(UsageError, match="holds no part files"):
        load_recommendations(tmp_path)
    with pytest.raises(UsageError, match="missing cannot be read"):
        load_recommendations(tmp_path / "missing")


def test_answers_stay_text(tmp_path):
    client = make_app(load(tmp_path, "Zoë 李\t<script>\nempty\t\n")).test_client()
    response = client.get("/", query_string={"userid": "Zoe\u0308 李"})
    assert (response.text, response.mimetype) == ("<script>", "text/plain")
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert client.get("/?userid=empty").text == "no rec!"
    assert (client.get("/other").status_code, client.get("/other").mimetype) == (404, "text/plain")


def test_only_this_machines_names_are_answered():
    client = make_app({}).test_client()
    assert client.get("/test", headers={"Host": "localhost:9999"}).text == "222"
    assert client.get("/test", headers={"Host": "elsewhere.example"}).status_code == 400
