"""Chooses where a job runs."""

import os
from typing import TYPE_CHECKING, Literal, get_args

from mrlab.engines.base import Watcher
from mrlab.model.errors import UsageError
from mrlab.model.paths import own_command

if TYPE_CHECKING:
    from mrlab.engines.cluster import Lab
    from mrlab.engines.hadoop.site import Site

Place = Literal["local", "lab", "hadoop"]
_DESCRIPTIONS: dict[Place, str] = {
    "local": "the local engine",
    "lab": "the lab's Hadoop cluster",
    "hadoop": "the cluster of the `hadoop` on PATH",
}


def stated_place(on: str | None) -> Place | None:
    name = on or os.environ.get("MRLAB_ON")
    if not name:
        return None
    for place in _DESCRIPTIONS:
        if place == name:
            return place
    raise UsageError(f"{'--on' if on else 'MRLAB_ON'} must be one of {', '.join(get_args(Place))}, not {name!r}.")


def choose_place(on: str | None, watcher: Watcher) -> Place:
    """The lab where a Docker engine answers, else local. A stated choice never falls back."""
    place, why = stated_place(on), ""
    if not place:
        from mrlab.engines.cluster import DockerState, docker_state

        state = docker_state()
        place = "lab" if state == DockerState.RUNNING else "local"
        if state == DockerState.STOPPED:
            why = f" Docker does not answer: start it and run `{own_command()} up` to get the real cluster."
        elif state == DockerState.MISSING:
            why = " With Docker installed, jobs run on real Hadoop."
    watcher.note(f"Running on {place}: {_DESCRIPTIONS[place]}.{why}")
    return place


def reach(place: Place, lab: "Lab | None", watcher: Watcher) -> "Site":
    """Starts the lab if it is not running."""
    from mrlab.engines.cluster import Lab
    from mrlab.engines.hadoop.site import lab_site, path_site

    if place == "hadoop":
        return path_site()
    lab = lab or Lab()
    lab.ensure_running(watcher)
    return lab_site(lab)
