"""`mrlab learn`, by its command."""

import re
import shutil

from support.assignments import TOTALS, reducer, write_assignment

from mrlab.course.assignment import EXERCISES, read_assignment
from mrlab.course.handout import write_handout
from mrlab.course.reference import open_reference
from mrlab.watcher import Watcher


def solve_mean(folder):
    shutil.copytree(EXERCISES / "04-mean/solution/streaming", folder, dirs_exist_ok=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_an_exercise_from_its_start_to_done(local_user):
    folder = local_user.folder / "mean"
    assert "mrlab run ./mean" in local_user.mrlab("learn", "mean").stdout
    assert re.search(r"mean +started", local_user.mrlab("learn").stdout)

    before = contents(folder)
    wrong = local_user.mrlab("learn", "mean", status=1)
    assert "Marks: 0 of 10" in wrong.stdout
    assert contents(folder) == before
    seed = re.search(r"--seed (\d+)", wrong.stderr)[1]
    assert local_user.mrlab("learn", "./mean", "--seed", seed, status=1).stdout == wrong.stdout

    solve_mean(folder)
    assert local_user.mrlab("run", "./mean").stdout == (folder / "expected.txt").read_text(encoding="utf-8")
    local_user.folder = folder
    assert "Next: mrlab learn top-n" in local_user.mrlab("learn", "mean").stderr
    assert re.search(r"mean +done", local_user.mrlab("learn").stdout)
    assert not (folder / "mean").exists()


def test_a_folder_that_is_there_is_marked_and_never_filled(local_user):
    local_user.write({"mean/notes.txt": "mine", "sums": "a file of mine"})
    assert "cannot be run" in local_user.mrlab("learn", "mean", status=1).stdout
    assert list(contents(local_user.folder / "mean").values()) == [b"mine"]
    assert "Made sums-work" in local_user.mrlab("learn", "sums").stdout
    assert "Made sums-mrjob" in local_user.mrlab("learn", "sums", "--kind", "mrjob").stdout
    assert "sums-work: " in local_user.mrlab("learn", "sums", "--kind", "streaming", status=1).stdout
    assert (local_user.folder / "sums").read_bytes() == b"a file of mine"


def test_hints_come_one_at_a_time(local_user):
    write_assignment(local_user.folder / "totals", settings='hints = ["First.", "Second."]')
    shown = [local_user.mrlab("learn", "totals", "--hint") for _ in range(3)]
    assert [("First." in each.stdout, "Second." in each.stdout) for each in shown] == [
        (True, False),
        *[(True, True)] * 2,
    ]
    assert ["no more hints" in each.stderr for each in shown] == [False, False, True]


def test_wrong_usage_is_named(local_user):
    assert "Did you mean mean?" in local_user.mrlab("learn", "maen", status=2).stderr
    assert "no starter in java" in local_user.mrlab("learn", "tf-idf", "--kind", "java", status=2).stderr
    assert list(local_user.folder.iterdir()) == []


def test_watch_marks_each_save(local_user):
    write_assignment(local_user.folder / "totals", criteria=["values"])
    with local_user.start("learn", "totals", "--watch") as watching:
        try:
            scores = (line.strip() for line in watching.stdout if line.startswith("Marks"))
            assert next(scores) == "Marks: 0 of 1"
            local_user.write({"totals-work/reducer.py": TOTALS["reducer.py"]})
            assert next(scores) == "Marks: 1 of 1"
            local_user.write({"totals-work/reducer.py": reducer("max(numbers)")})
            assert next(scores) == "Marks: 0 of 1"
        finally:
            watching.kill()


def test_a_handout_marks_without_the_solution_or_the_hidden_input(local_user, tmp_path):
    secret = {"notes-for-markers.txt": "secret", "solution/streaming/why.txt": "secret"}
    assignment = read_assignment(write_assignment(tmp_path / "totals", **secret), "totals")
    handout = local_user.folder / "handout"
    with open_reference(assignment, 7, Watcher()) as reference:
        write_handout(reference, handout)
        hidden = reference.answers.case.files
    names = {path.relative_to(handout).parts[0] for path in contents(handout)}
    assert names == {"assignment.toml", "README.md", "starter", "examples.json"}
    assert '","'.join(hidden["numbers.csv"][:3]).encode() not in (handout / "examples.json").read_bytes()

    local_user.mrlab("learn", "handout")
    assert "Expected" in local_user.mrlab("learn", "handout", status=1).stdout
    local_user.write({f"handout-work/{name}": text for name, text in TOTALS.items()})
    assert "Marks: 5 of 5" in local_user.mrlab("learn", "handout").stdout


def test_a_new_assignment_can_be_learnt(local_user):
    local_user.mrlab("new", "homework", "--kind", "assignment")
    local_user.mrlab("learn", "./homework")
    shutil.copytree(
        local_user.folder / "homework/solution/streaming", local_user.folder / "homework-work", dirs_exist_ok=True
    )
    assert "FAIL" not in local_user.mrlab("learn", "homework-work").stdout
