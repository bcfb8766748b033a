"""The README's commands, typed as they stand, and the manual's links."""

import os
import re
import subprocess

import pytest

from mrlab.paths import LAB_HOME

README = (LAB_HOME / "README.md").read_text(encoding="utf-8")
PAGES = sorted([*LAB_HOME.glob("*.md"), *LAB_HOME.glob("docs/*.md"), *LAB_HOME.glob("jobs/*/README.md")])


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def typed(user, commands):
    (user.folder / "run").symlink_to(LAB_HOME / "run")
    environment = {**os.environ, **user.environment}
    done = subprocess.run(["bash", "-ec", commands], cwd=user.folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.unix("the commands are for bash")
def test_the_first_command_prints_what_the_readme_shows(user):
    command, _, shown = blocks(README, "console")[0].partition("\n")
    assert typed(user, command.removeprefix("$ ")) == shown


@pytest.mark.unix("the commands are for bash")
def test_the_other_commands_work_in_their_order(local_user):
    printed = typed(local_user, "".join(blocks(README, "sh")))
    assert (local_user.folder / "totals/expected.txt").read_text() in printed
    assert "1949-10-01" in (local_user.folder / "weather.html").read_text(encoding="utf-8")
    assert (local_user.folder / "mean/mapper.py").is_file()
    assert (local_user.folder / "for-students/examples.json").is_file()


def test_the_chinese_readme_has_the_same_commands():
    def commands(text):
        return [re.sub(r" *#.*", "", block) for block in blocks(text, "(?:sh|console)")]

    assert commands((LAB_HOME / "README.zh-CN.md").read_text(encoding="utf-8")) == commands(README)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(LAB_HOME)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
