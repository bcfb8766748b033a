"""Small jobs for the tests of `mrlab check`, written as a few lines each."""

import json
import shlex
from dataclasses import dataclass, field, replace
from textwrap import dedent, indent

from mrlab.checking import Options
from mrlab.checking.checker import check_job
from mrlab.loading.request import Request

# On a busy machine, a step must not pass for one that hangs.
PATIENT = 60
WORDS = "the cat sat\nthe dog sat on the mat\na cat and a dog\nthe end\nzebra\n"
SALES = """\
2024-01-05,north,tea,4
2024-01-05,north,rice,9
2024-01-19,south,tea,2
2024-02-02,north,tea,20
2024-02-14,south,milk,3
2024-02-14,south,salt,1
2024-03-01,east,rice,6
2024-03-08,south,tea,5
2024-03-09,north,zest,7
"""
HEADED = "date,shop,product,amount\n" + SALES
PRICES = "tea,3\nrice,2\nmilk,4\nsalt,1\nzest,8\n"
_IMPORTS = """\
import os, sys
from collections import Counter, defaultdict
from itertools import groupby
def out(*fields): print(*fields, sep="\\t")
"""


def script(body):
    return _IMPORTS + dedent(body).strip("\n") + "\n"


def _loop(head, body, before, after):
    parts = dedent(before), head, indent(dedent(body).strip("\n"), "    "), dedent(after)
    return script("\n".join(parts))


def each_line(body, before="", after=""):
    return _loop("for line in sys.stdin:\n    line = line.rstrip('\\n')", body, before, after)


def each_sale(body, before="", after=""):
    return _loop(
        "for line in sys.stdin:\n    date, shop, product, amount = line.strip().split(',')", body, before, after
    )


def each_group(body, before="", after="", key="row[0]"):
    """The body has `key`, the group's `rows`, and `values`, which are the rows' second fields."""
    head = (
        f"for key, rows in groupby((line.rstrip('\\n').split('\\t') for line in sys.stdin), lambda row: {key}):\n"
        "    rows = list(rows)\n    values = [row[1] for row in rows]"
    )
    return _loop(head, body, before, after)


def current_key(finish, before="", after="", flush=True):
    """The tutorials' loop. `finish` has `current` and `total`."""
    body = f"""
    key, value = line.split("\\t")
    if key != current:
        if current is not None:
            {finish}
        current, total = key, 0
    total += int(value)
    """
    last = f"if current is not None:\n    {finish}\n" * flush
    return each_line(body, f"current, total = None, 0\n{before}", last + after)


def mrjob(body):
    head = "from mrjob.job import MRJob\nfrom mrjob.step import MRStep\nclass Job(MRJob):\n"
    return {"mrjob": head + indent(dedent(body), "    ") + "\nJob.run()\n"}


WORD_MAPPER = each_line("for word in line.split(): out(word, 1)")
AMOUNTS = each_sale("out(product, amount)")
PRODUCTS = each_sale("out(shop, product)")
SUM = each_group("out(key, sum(map(int, values)))")
TAGGED = each_line(
    """
    fields = line.split(",")
    out(*((fields[0], "A", fields[1]) if "prices" in os.environ["map_input_file"] else (fields[2], "B", fields[3])))
    """
)
TWO_TABLES = {"prices.csv": PRICES, "sales.csv": SALES}


def step(mapper, reducer=None, **more):
    """A role's text is a script if it has several lines, and else a command."""
    return {name: value for name, value in {"mapper": mapper, "reducer": reducer, **more}.items() if value is not None}


@dataclass
class Job:
    steps: list
    input: str | dict = SALES
    ordered: bool = False
    files: dict = field(default_factory=dict)

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        inputs = self.input if isinstance(self.input, dict) else {"input.txt": self.input}
        files = {**inputs, **self.files}
        toml = [f"input = {json.dumps(list(inputs))}", f"ordered = {json.dumps(self.ordered)}"]
        for number, entry in enumerate(self.steps, 1):
            toml.append("[[step]]")
            for name, value in entry.items():
                if isinstance(value, str) and "\n" in value:
                    file = f"{name}{number}.{'sh' if value.startswith('#!/bin/') else 'py'}"
                    files[file], value = value, file
                toml.append(f"{name} = {value if name == 'properties' else json.dumps(value)}")
        for name, content in {**files, "job.toml": "\n".join(toml)}.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder

    def check(self, folder, *inputs, arguments=(), **options):
        request = Request(job=self.write(folder / "job"), inputs=inputs, arguments=arguments)
        return check_job(request, Options(**{"timeout": PATIENT, **options}))


def job(mapper, reducer=None, input=SALES, ordered=False, **more):
    return Job([step(mapper, reducer, **more)], input, ordered)


def lessons(report, severity="error"):
    return [(finding.lesson, finding.step) for finding in report.findings if finding.severity == severity]


def replay(finding, folder=None):
    """Does what a finding's command says, in this process, and on another job if one is given."""
    _, _, named, *words = shlex.split(finding.reproduce)
    given = dict(zip(words[::2], words[1::2], strict=True))
    options = replace(Options(timeout=PATIENT), replay=given.get("--replay"), lines=given.get("--lines"))
    return check_job(Request(job=folder or named), options)
