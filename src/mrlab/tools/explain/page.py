"""Puts the template, the styles, the scripts and the stories of a run into one page."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files

import jinja2
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from mrlab import __version__
from mrlab.model.job import Job
from mrlab.tools.explain.story import StepStory

_STYLES = ("theme.css", "flow.css", "panels.css")
# They share one scope, and main.js starts them.
_SCRIPTS = ("text.js", "state.js", "stages.js", "cards.js", "flow.js", "arrows.js", "follow.js", "charts.js", "main.js")
_LONGEST_HEADING = 400


def as_json(stories: StepStory | Sequence[StepStory]) -> Markup:
    """ASCII that cannot end a <script> element."""
    return htmlsafe_json_dumps(stories, default=vars, separators=(",", ":"))


def render(job: Job, command: str, stories: Sequence[StepStory]) -> str:
    style, script = _assets(_STYLES), _assets(_SCRIPTS)
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(_assets(["page.html"]))
    return template.render(
        name=_heading(job.name),
        description=_heading(job.description),
        command=_heading(command),
        version=__version__,
        # The browser runs this script and this style alone, and fetches nothing.
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
        style=Markup(style),
        script=Markup(script),
        stories=as_json(stories),
    )


def _assets(names: Iterable[str]) -> str:
    return "\n".join((files("mrlab.tools.explain") / "assets" / name).read_text(encoding="utf-8") for name in names)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _heading(text: str) -> str:
    """A file's name may hold bytes that are not text."""
    return text[:_LONGEST_HEADING].encode(errors="replace").decode() + "…" * (len(text) > _LONGEST_HEADING)
