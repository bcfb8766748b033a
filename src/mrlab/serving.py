"""The recommendation service, which looks users up in the result of a batch job."""

import errno
import logging
import re
import socket
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import cast
from urllib.parse import quote

from flask import Flask, Response, request
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from werkzeug.exceptions import HTTPException

from mrlab.loading.inputs import as_utf8
from mrlab.model.errors import UsageError
from mrlab.paths import display_path

HOST = "127.0.0.1"
Recommendations = Mapping[str, Sequence[str]]

_BETWEEN_ITEMS = re.compile(r"\x01|\^A")
_QUOTED = re.compile(r'"([^"]*(?:""[^"]*)*)"')


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        """Escapes the address, since curl sends ?userid=张三 as it is typed and waitress would refuse that."""
        super().parse_header(re.sub(rb"[\x80-\xff]+", lambda raw: quote(raw[0]).encode(), header_plus))


class _Channel(HTTPChannel):
    parser_class = _Parser


def load_recommendations(path: Path, encoding: str | None = None, skip_lines: int = 0) -> Recommendations:
    """Reads a file, or the part files of a job's output folder."""
    files = sorted(path.glob("part-*")) if path.is_dir() else [path]
    if not files:
        raise UsageError(f"{display_path(path)} holds no part files.", "Name a file, or the --output folder of a job.")
    recommendations: dict[str, list[str]] = {}
    for place, line in _lines(files, encoding, skip_lines):
        try:
            user, items = _parse(line)
            if recommendations.setdefault(user, items) != items:
                raise ValueError(f"an earlier line gives {user!r} other items")
        except ValueError as reason:
            raise UsageError(
                f"{place}: cannot read {line[:200]!r}: {reason}.",
                "Each user has one line: the user, a tab or spaces, and items joined by ^A or the byte 0x01. "
                "--skip-lines N drops a heading.",
            ) from None
    return recommendations


def make_app(recommendations: Recommendations) -> Flask:
    app = Flask(__name__, static_folder=None)
    # A page from another site could otherwise read the answers, by pointing a name of its own at this machine.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]

    @app.get("/")
    def recommend() -> Response:
        items = recommendations.get(_as_user(request.args.get("userid", "")))
        return _plain("\n".join(items) if items else "no rec!")

    @app.get("/test")
    def test() -> Response:
        return _plain("222")

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return _plain(f"{error.name}. Ask {HOST} for /?userid=NAME or /test", error.code)

    return app


def serve(recommendations: Recommendations, port: int, on_listening: Callable[[str], None]) -> None:
    """Runs until Ctrl-C. `on_listening` gets the service's address."""
    try:
        # Waitress's own socket would share a taken port on Windows.
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = "is in use by another program" if error.errno == errno.EADDRINUSE else f"cannot be opened: {error}"
        raise UsageError(f"Port {port} {reason}.", "Choose another with --port.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
    with listener:
        server = cast(BaseWSGIServer, create_server(make_app(recommendations), sockets=[listener]))
        server.channel_class = _Channel
        on_listening(f"http://{HOST}:{listener.getsockname()[1]}")
        server.run()


def _lines(files: Sequence[Path], encoding: str | None, skip_lines: int) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory(prefix="mrlab-") as scratch:
        for file, converted in zip(files, as_utf8(files, Path(scratch), encoding, skip_lines), strict=True):
            name = display_path(file)
            with converted.path.open(encoding="utf-8") as lines:
                for number, raw_line in enumerate(lines, skip_lines + 1):
                    if (line := raw_line.rstrip("\n").removeprefix("\ufeff")).strip():
                        yield f"{name}, line {number}", line


def _parse(line: str) -> tuple[str, list[str]]:
    # Where there is a tab, a user's name may hold spaces.
    fields = re.split(r"\t+", line.rstrip()) if "\t" in line.rstrip() else line.split(maxsplit=1)
    if len(fields) == 1 and "\t" in line:
        fields.append("")  # This user has no items.
    if len(fields) != 2:
        raise ValueError("it has more than two columns" if len(fields) > 2 else "no tab or space follows the user")
    user, items = map(_unquoted, fields)
    if not user or _BETWEEN_ITEMS.search(user):
        raise ValueError("it does not begin with a user")
    return _as_user(user), [item.strip() for item in _BETWEEN_ITEMS.split(items) if item.strip()]


def _unquoted(field: str) -> str:
    quoted = _QUOTED.fullmatch(field.strip())
    return quoted[1].replace('""', '"') if quoted else field.strip()


def _as_user(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def _plain(text: str, status: int | None = None) -> Response:
    return Response(text, status, {"X-Content-Type-Options": "nosniff"}, mimetype="text/plain")
