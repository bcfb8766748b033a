"""Writes pages, and reads back what they hold."""

import json
import re
from pathlib import Path

from mrlab.explaining.run import explain_job
from mrlab.loading.request import Request
from mrlab.watcher import Watcher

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
    return explain_job(request, folder / "page.html", Watcher(), follow)


def page_data(page: Path):
    return json.loads(re.search(r'"application/json">(.*?)</script>', page.read_text(encoding="utf-8"))[1])


def key_number(step, text):
    return [key["text"] for key in step["keys"]].index(text)


def rows(lanes, excerpt, key=None):
    """The texts in one excerpt of each lane: all of them, or those of one key."""
    return [text for lane in lanes for _, text, keys in lane[excerpt]["rows"] if key is None or key in keys]


def total(lanes, excerpt):
    return sum(lane[excerpt]["count"] for lane in lanes)


def sources(step):
    """For each key, the input lines that the page ties to it."""
    return {key["text"]: rows(step["mappers"], "input", number) for number, key in enumerate(step["keys"])}


def results(step):
    """For each key, the reducers' lines that the page ties to it."""
    return {key["text"]: rows(step["reducers"], "output", number) for number, key in enumerate(step["keys"])}


def findings(step, side, key):
    """What the page knows about the lines that the mappers read, or the reducers wrote, for one key."""
    excerpts = [lane["input" if side == "mappers" else "output"] for lane in step[side]]
    return {found for excerpt in excerpts for found in excerpt["findings"].get(str(key_number(step, key)), [])}
