"""Reads a job's steps from its job.toml, from the options, or from the names of its scripts, and says how."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from os.path import isfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from mrlab.loading.discovery import bundled_jobs, find_job
from mrlab.loading.jobfile import JOB_FILE, ROLES, JobFile, StepEntry, read_job_file
from mrlab.loading.layout import Layout
from mrlab.loading.request import Request
from mrlab.loading.script_roles import FolderScripts, Script
from mrlab.loading.scripts import INTERPRETERS, imported_names, read_text
from mrlab.model.errors import UsageError
from mrlab.paths import display_path, mrlab_command
from mrlab.streaming_rules.commands import join_command, split_command
from mrlab.text import did_you_mean, listed
from mrlab.watcher import Watcher

# A step is given by its keys in job.toml, such as {"mapper": "map.py"}.
_Keys = Mapping[str, str]
_CHANGES_THE_RESULT = re.compile(r"[\w.]*(?:key\.fields|field\.separator|partitioner|comparator)[\w.]*|-inputformat")


def find_layout(request: Request, watcher: Watcher) -> Layout:
    path = find_job(request.job, watcher)
    if _is_java(path, request):
        from mrlab.loading.java.layouts import java_layout

        return java_layout(path, request, watcher)
    if request.main:
        raise UsageError(f"--main chooses a Java class, and {request.job} is not a Java program.", "Leave it out.")
    if path.is_file():
        return _lone_script(path, request, watcher)
    job_file, shown = read_job_file(path), str(request.job)
    if job_file.step and not request.commands:
        if path not in bundled_jobs().values():
            watcher.note(f"Read {shown} as its {JOB_FILE} says.")
        return Layout(path.name, path, job_file)

    outside: list[str] = []
    given = {role: _located(role, command, path, outside) for role, command in request.commands.items()}
    if job_file.step:
        if len(job_file.step) > 1 or job_file.step[0].java or job_file.step[0].mrjob:
            raise UsageError(
                f"--{next(iter(given))} is for a job of one streaming step, and {shown} is not one.",
                f"Change the step in its {JOB_FILE}.",
            )
        steps, remarks = [replace(job_file.step[0], **given)], []
    else:
        scripts = FolderScripts(path)
        found = [_completed(given, scripts, path)] if given else _from_names(scripts, path)
        steps, remarks = msgspec.convert(found, list[StepEntry]), _remarks(found, scripts)
    steps = [replace(step, reducer=None, reducers=0) if step.reducer == "NONE" else step for step in steps]
    if given or path not in bundled_jobs().values():
        for line in (f"Read {shown} as {_described(steps)}.", *remarks):
            watcher.note(line)
    return Layout(path.name, path, replace(job_file, step=steps), tuple(outside))


def _is_java(path: Path, request: Request) -> bool:
    """True for a job with a Java step. Where a folder also has a mapper's script, that wins unless --main is given."""
    if path.is_file():
        return path.suffix in (".java", ".jar") or path.name == "pom.xml"
    if request.commands:
        return False
    if steps := read_job_file(path).step:
        return any(step.java for step in steps)
    scripts = FolderScripts(path)
    if (scripts.mrjobs or scripts.candidates("mapper")) and not request.main and not (path / "pom.xml").is_file():
        return False
    from mrlab.loading.java.programs import find_program

    is_project = request.main or (path / "src").is_dir() or any(path.glob("*.java"))
    return bool(is_project or not _inner_jobs(path)) and find_program(path) is not None


def _lone_script(script: Path, request: Request, watcher: Watcher) -> Layout:
    """The script may lie among a user's other files, so it takes along only those that it imports or names."""
    folder = script.parent
    if not FolderScripts(folder).uses_mrjob(script.name):
        advice = f"A job is a folder, an mrjob script, a .java file or a jar. `{mrlab_command()} list` shows some."
        if script.suffix in INTERPRETERS:
            words = [display_path(folder), "INPUT", "--mapper", script.name, "--reducer", "SCRIPT"]
            advice = f"For a mapper and a reducer, name their folder: {mrlab_command('run', *words)}"
        elif script.suffix == ".class":
            advice = "Name its .java file, or pack the classes into a jar."
        raise UsageError(f"{request.job} is not a job: it is neither a folder nor an mrjob script.", advice)
    for role in request.commands:
        raise UsageError(f"--{role} is for a folder of scripts, and {request.job} is an mrjob script.", "Leave it out.")
    watcher.note(f"Read {request.job} as an mrjob script.")
    job_file = read_job_file(folder)
    if [step.mrjob for step in job_file.step] == [script.name]:
        return Layout(folder.name, folder, job_file)

    unrelated, related = set(folder.iterdir()) - {script}, [script]
    for source in related:
        text = "\n".join(map(read_text, source.rglob("*.py") if source.is_dir() else [source]))
        modules = {f"{module}{suffix}" for module in imported_names(text) for suffix in ("", ".py")}
        names = modules | set(re.findall(r"""(?=["'](?:\.?[/\\])?([^"'/\\#\n]+)["'/\\#])""", text))
        related += [path for path in unrelated if path.name in modules]
        unrelated = {path for path in unrelated if path.name not in names}
    job_file = replace(JobFile() if job_file.step else job_file, step=[StepEntry(mrjob=script.name)])
    return Layout(script.stem, folder, job_file, unrelated=tuple(unrelated))


def _located(role: str, command: str, folder: Path, outside: list[str]) -> str:
    """Rewrites an option's command as job.toml would have it. A script is sought in the job's folder, and then here."""
    if not command.strip():
        raise UsageError(f"--{role} is empty.", "Give it a script, or leave it out.")
    words = [command] if isfile(folder / command) or isfile(command) else split_command(command)
    for at, word in enumerate(words):
        is_script = Path(word).suffix in INTERPRETERS or (at == 0 and word.startswith("./"))
        is_program = at == 0 and not os.path.isabs(word) and isfile(word)
        if not (is_script or is_program) or (isfile(folder / word) and not os.path.isabs(word)):
            continue
        if not isfile(word):
            raise UsageError(
                f"--{role} names {word}, which is neither in {display_path(folder)} nor in the current folder.",
                did_you_mean(word, [path.name for path in folder.iterdir()]),
            )
        script = Path(word).parent.resolve() / Path(word).name
        words[at] = script.relative_to(folder).as_posix() if script.is_relative_to(folder) else script.name
        if not script.is_relative_to(folder):
            outside.append(str(script))
    return words[0] if len(words) == 1 else join_command(words)


def _completed(given: _Keys, scripts: FolderScripts, folder: Path) -> _Keys:
    """Takes what the options leave out from the folder, unless they name both the mapper and the reducer."""
    step = dict(given)
    if "mapper" in given and "reducer" in given:
        return step
    command = given.get("mapper") or given.get("reducer") or ""
    chosen = [script for script in scripts.named if script.name in (command, *split_command(command))]
    # With mapper2.py goes reducer2.py, and with a script of any other name goes plain reducer.py.
    pattern = chosen[0].pattern if chosen else "*"
    for role in (role for role in ROLES if role not in given):
        candidates = scripts.candidates(role)
        names = [script.name for script in candidates if script.pattern == pattern]
        if not names and role != "combiner":
            names = [script.name for script in candidates]
        if len(names) > 1:
            raise UsageError(
                f"{display_path(folder)} has several scripts that could be the {role}: {listed(names)}.",
                "Choose with --mapper and --reducer, and --combiner if you want one.",
            )
        if names:
            step[role] = names[0]
    return step


def _from_names(scripts: FolderScripts, folder: Path) -> list[_Keys]:
    by_role = {role: scripts.candidates(role) for role in ROLES}
    plain = {script.role: script.name for script in scripts.named if script.name == f"{script.role}.py"}
    if "mapper" in plain and ("reducer" in plain or not by_role["reducer"]):
        return [plain]
    tasks = [script for role in ROLES for script in by_role[role]]
    if len(scripts.mrjobs) == 1 and not by_role["mapper"]:
        return [{"mrjob": scripts.mrjobs[0]}]
    if by_role["mapper"] and not scripts.mrjobs:
        if all(len(each) <= 1 for each in by_role.values()):
            return [{script.role: script.name for script in tasks}]
        if steps := _numbered_steps(tasks):
            return steps
    if by_role["mapper"] or scripts.mrjobs:
        raise _ambiguous(by_role, scripts.mrjobs, folder)
    raise _no_job(scripts, folder)


def _numbered_steps(tasks: Sequence[Script]) -> list[_Keys]:
    """Returns no steps unless the scripts form one series with no gap, in which only the last may lack a reducer."""
    steps: dict[int, dict[str, str]] = {}
    for script in tasks:
        number = script.step_number
        if number is None or script.series != tasks[0].series or script.role in steps.setdefault(number, {}):
            return []
        steps[number][script.role] = script.name
    ordered: list[_Keys] = [steps.get(number, {}) for number in range(min(steps), min(steps) + len(steps))]
    whole = all("mapper" in step for step in ordered) and all("reducer" in step for step in ordered[:-1])
    return ordered if whole else []


def _ambiguous(by_role: Mapping[str, Sequence[Script]], mrjobs: Sequence[str], folder: Path) -> UsageError:
    found = {f"{role}s": [script.name for script in each] for role, each in by_role.items()} | {"mrjob scripts": mrjobs}
    steps: list[_Keys] = []
    any_reducer = {"reducer": by_role["reducer"][0].name} if by_role["reducer"] else {}
    for mapper in by_role["mapper"]:
        partners = {s.role: s.name for role in ROLES[1:] for s in by_role[role] if s.pattern == mapper.pattern}
        steps.append({"mapper": mapper.name, **any_reducer, **partners})
    paired = [step.get("reducer") for step in steps]
    steps += [{"reducer": script.name} for script in by_role["reducer"] if steps and script.name not in paired]
    steps += [{"mrjob": name} for name in mrjobs]
    tables = [
        ["[[step]]", *(f"{key} = {json.dumps(name, ensure_ascii=False)}" for key, name in step.items())]
        for step in steps
    ]
    toml = [*tables[0], *(f"# {line}" if line else "" for table in tables[1:] for line in ("", *table))]
    ways = ["name its scripts with --mapper and --reducer"] if by_role["mapper"] else []
    if mrjobs:
        ways.append(f"name the script as the job, as in `{mrlab_command('run', display_path(folder / mrjobs[0]))}`")
    return UsageError(
        f"mrlab cannot tell which scripts in {display_path(folder)} make the job. It found:\n"
        + "\n".join(f"  {kind}: {', '.join(names)}" for kind, names in found.items() if names),
        f"To run one of them, {', or '.join(ways)}.\n"
        f"Or save this as {display_path(folder / JOB_FILE)}, with the steps that you want, in order:\n\n"
        + "\n".join(toml),
    )


def _no_job(scripts: FolderScripts, folder: Path) -> UsageError:
    jobs = [display_path(each) for each in _inner_jobs(folder)]
    advice = f"Name the mapper and the reducer with --mapper and --reducer. `{mrlab_command()} new NAME` starts a job."
    if jobs:
        advice = f"Name a folder inside it that holds a job: {', '.join(jobs)}"
    elif scripts.texts:
        advice = (
            f"It has {listed(scripts.texts)}. Choose among them with --mapper and --reducer, or in a {JOB_FILE}:\n\n"
            '[[step]]\nmapper = "FILE"\nreducer = "FILE"'
        )
    return UsageError(
        f"{display_path(folder)} is not a job: it has no script named like a mapper, no mrjob script, "
        f"no Java, and no {JOB_FILE} with a [[step]].",
        advice,
    )


def _inner_jobs(folder: Path) -> list[Path]:
    inner = {path.parent for pattern in ("*/*.py", f"*/{JOB_FILE}") for path in folder.glob(pattern)}
    return sorted(filter(_holds_a_job, inner))


def _holds_a_job(folder: Path) -> bool:
    scripts = FolderScripts(folder)
    return bool((folder / JOB_FILE).is_file() or scripts.mrjobs or scripts.candidates("mapper"))


def _described(steps: Sequence[StepEntry]) -> str:
    if steps[0].mrjob:
        return f"the mrjob script {steps[0].mrjob}"
    texts = []
    for step in steps:
        parts = [f"{role} {command}" for role in ROLES if (command := getattr(step, role))]
        if not step.reducer:
            parts.append("map-only" if step.reducers == 0 else "no reducer, so its lines are only sorted")
        texts.append(", ".join(parts))
    return f"one step: {texts[0]}" if len(steps) == 1 else f"{len(steps)} steps: {'; then '.join(texts)}"


def _remarks(steps: Sequence[_Keys], scripts: FolderScripts) -> list[str]:
    """Names what the folder holds that the user may expect to take part in the run, and that does not."""
    used = {word for step in steps for command in step.values() for word in (command, *split_command(command))}
    used |= {f"{module}.py" for name in list(used) for module in imported_names(scripts.texts.get(name, ""))}
    partitioners = [name for name in scripts.texts if "partition" in name.lower()]
    unused = [name for name in (*(s.name for s in scripts.named), *scripts.mrjobs, *partitioners) if name not in used]
    remarks = []
    if unused:
        remarks.append(
            f"Not run: {listed(dict.fromkeys(unused))}. A {JOB_FILE} can list more steps, and partition keys."
        )
    for name, text in scripts.texts.items():
        if name.endswith(".sh") and (options := _CHANGES_THE_RESULT.findall(text)) and "-mapper" in text:
            remarks.append(
                f"{name} gives Hadoop {listed(dict.fromkeys(options))}, and mrlab does not read it. "
                f"If the job needs that, set key_fields, partition, sort or properties in a {JOB_FILE}."
            )
    return remarks
