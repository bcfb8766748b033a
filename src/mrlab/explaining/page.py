"""Puts the template, the styles, the scripts and the data of a run into one page."""

import base64
import hashlib
import secrets
from collections.abc import Iterable, Sequence
from importlib.resources import files

import jinja2
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from mrlab import __version__
from mrlab.explaining.page_data import StepData
from mrlab.model.job import Job
from mrlab.text import shortened

_STYLES = ("theme.css", "flow.css", "panels.css")
_LONGEST_HEADING = 400


def as_json(steps: StepData | Sequence[StepData]) -> Markup:
    """Returns JSON in ASCII, escaped so that it cannot end a <script> element."""
    return htmlsafe_json_dumps(steps, default=vars, separators=(",", ":"))


def render(job: Job, command: str, steps: Sequence[StepData]) -> str:
    style, nonce = _assets(_STYLES), secrets.token_urlsafe()
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(_assets(["page.html"]))
    return template.render(
        name=_heading(job.name),
        description=_heading(job.description),
        command=_heading(command),
        version=__version__,
        has_java=any(step.java for step in steps),
        # The browser runs only the page's own scripts and styles, and fetches nothing.
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src 'nonce-{nonce}'",
        style=Markup(style),
        nonce=nonce,
        import_map=_import_map(),
        steps=as_json(steps),
    )


def _assets(names: Iterable[str]) -> str:
    return "\n".join((files("mrlab.explaining") / "assets" / name).read_text(encoding="utf-8") for name in names)


def _import_map() -> Markup:
    """Embeds each JavaScript module as a data URL, so that the page needs no other file and no bundler."""
    urls = {}
    for module in (files("mrlab.explaining") / "assets").iterdir():
        if module.name.endswith(".js"):
            # A data URL has no folder, so a relative import becomes a name in the map.
            source = module.read_bytes().replace(b' from "./', b' from "page/')
            urls[f"page/{module.name}"] = (
                f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(source).decode()}"
            )
    return htmlsafe_json_dumps({"imports": urls})


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _heading(text: str) -> str:
    """Makes text fit for a heading. A file's name may hold bytes that are not text."""
    return shortened(text, _LONGEST_HEADING).encode(errors="replace").decode()
