"""Writes pages, and reads back what they hold."""

import json
import re
from pathlib import Path

from mrlab.engines.base import Watcher
from mrlab.tools.explain.run import explain
from mrlab.tools.prepare import Request

PASS_ON = '[[step]]\nmapper = "cat"\nreducer = "cat"\n'


def make_job(folder: Path, toml=PASS_ON, **scripts):
    folder.mkdir()
    (folder / "job.toml").write_text(toml, encoding="utf-8")
    for name, source in scripts.items():
        (folder / f"{name}.py").write_text(source, encoding="utf-8")
    return folder


def draw(folder: Path, job, text=None, *, name="input.txt", follow=(), **options) -> Path:
    """The page for a job on this text, or on its sample."""
    if text is not None:
        (folder / name).write_bytes(text.encode())
    request = Request(job=job, inputs=[] if text is None else [folder / name], **options)
    return explain(request, folder / "page.html", Watcher(), follow)


def stories(page: Path):
    return json.loads(re.search(r'"application/json">(.*?)</script>', page.read_text(encoding="utf-8"))[1])


def key_number(story, text):
    return [key["text"] for key in story["keys"]].index(text)


def rows(lanes, box, key=None):
    """The texts in one box of each lane: all of them, or those of one key."""
    return [text for lane in lanes for _, text, keys in lane[box]["rows"] if key is None or key in keys]


def total(lanes, box):
    return sum(lane[box]["count"] for lane in lanes)
