"""The failing jobs in tests/diagnosis/corpus. They are model-labelled, and each was labelled before it was first run.

A job is a TOML table. A key with a dot in it is a file, and the comment `# here` marks the line that is at fault.

    input       the name of one of the INPUTS below, which is written to in.txt
    odd, at     a line to put into that input, and its line number
    record      the record that must be shown, or false for none. By default it is `odd`
    cause       a part of the cause, and `advice` a part of the advice
    options     arguments for mrlab.run
    fix         the replacements that follow the advice, or "as listed" for those that the report itself lists
    fixed_with  more arguments for mrlab.run that follow the advice
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

_PRODUCTS = ("apples", "pears", "leeks")
_WORDS = ("the", "quick", "fox", "jumps", "over", "a", "lazy", "dog", "and", "runs", "home")
INPUTS = {
    "one": ["apples,1,1"],
    "sales": [f"{_PRODUCTS[n % 3]},{n % 17 + 1},{n % 4 + 1}" for n in range(60)],
    "words": [" ".join(_WORDS[(n * 7 + k) % 11] for k in range(3 + n % 5)) for n in range(60)],
    "log": [f'10.0.0.{n % 9} - - [01/Jul/2020:00:{n:02}:01] "GET /p{n % 5} HTTP/1.0" 200 {n * 31}' for n in range(60)],
    "json": [f'{{"user": "u{n % 7}", "stars": {n % 5 + 1}}}' for n in range(60)],
    "weather": [f"19{50 + n % 3}-{n % 12 + 1:02}-01 10:00:00\t{n % 40}c" for n in range(60)],
    "ratings": [f"{n % 11 + 1}\t{100 + n % 13}\t{n % 5 + 1}\t{881250949 + n}" for n in range(60)],
}
_SHARED_SCRIPTS = {"@columns": 'import sys\nfor line in sys.stdin:\n    print(*line.split(",")[:2], sep="\\t")\n'}


@dataclass(frozen=True)
class FailingJob:
    name: str
    labels: dict

    @property
    def files(self):
        return {name: content for name, content in self.labels.items() if "." in name}

    @property
    def where(self):
        for name, content in self.files.items():
            if isinstance(content, str) and "# here" in content:
                return f"job/{name}, line {content.partition('# here')[0].count(chr(10)) + 1}"
        return ""

    @property
    def record(self):
        text = self.labels.get("record", self.labels.get("odd", False))
        return None if text is False else text

    @property
    def record_place(self):
        """Returns the place of a record that is a line of the input file, and None for any other."""
        return f"in.txt, line {self.labels.get('at', 44)}" if self.record == self.labels.get("odd", False) else None

    def write(self, folder):
        lines = list(INPUTS[self.labels["input"]])
        if "odd" in self.labels:
            lines.insert(self.labels.get("at", 44) - 1, self.labels["odd"])
        (folder / "in.txt").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        mrjob = {"job.toml": '[[step]]\nmrjob = "job.py"'} if "job.py" in self.files else {}
        for name, content in (mrjob | self.files).items():
            path = folder / "job" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, dict):
                path.write_text(content["text"], encoding=content["encoding"])
            else:
                path.write_text(_SHARED_SCRIPTS.get(content, content), encoding="utf-8")

    def follow_advice(self, folder, failure):
        fix = self.labels.get("fix", [])
        if fix == "as listed":
            apply_listed_changes(folder, failure.error_output)
            return
        for old, new in fix:
            script = folder / self.where.partition(",")[0]
            source = script.read_text(encoding="utf-8")
            assert old in source
            script.write_text(source.replace(old, new), encoding="utf-8")


def apply_listed_changes(folder, listing):
    """Edits the files as a report on outdated code says, from the last line to the first."""
    for name, number, body in reversed(re.findall(r"^(\S.*), line (\d+)\n((?:[-+] .*\n?)+)", listing, re.MULTILINE)):
        old, new = (re.findall(rf"^[{sign}] (.*)", body, re.MULTILINE) for sign in "-+")
        lines = (folder / name).read_text(encoding="utf-8").split("\n")
        place = slice(int(number) - 1, int(number) - 1 + len(old))
        assert lines[place] == old
        lines[place] = new
        (folder / name).write_text("\n".join(lines), encoding="utf-8")


def failing_jobs():
    corpus = Path(__file__).parents[1] / "diagnosis" / "corpus"
    return [
        FailingJob(f"{file.stem}/{name}", labels)
        for file in sorted(corpus.glob("*.toml"))
        for name, labels in tomllib.loads(file.read_text(encoding="utf-8")).items()
    ]
