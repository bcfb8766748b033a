"""Generates small streaming jobs from a seed: odd keys, separators, key options, reducer counts and split counts."""

import gzip
import random
import tempfile
from contextlib import suppress

from support.streaming import stream

from mrlab.model.errors import MrlabError

LIBRARY = "org.apache.hadoop.mapred.lib."
WORDS = ["a", "b", "ab", "B", "fig", "fig ", " fig", "", "é", "北京", "😀", "\uff5e", "x.y", "a,b", "a:b", "\0", "\1"]
NUMBERS = ["0", "-0", "1", "2", "10", "9", "-1", "-20", "007", "7", "1.5", "1.50", "-1.5", ".5", "0.05", "1e5", "+5"]
NUMBERS += ["1,000", "12abc", "1.0", "3.", "-.5", "-", "123456789012345678901"]
NOT_UTF8 = [b"\xb1\xb1\xbe\xa9", b"\xed\xa0\x80", b"\xff", b"\xe4\xb8", b"\xf0\x9f\x98", b"\xc0\xaf"]
SEPARATORS = ["\t", "\t", "\t", ",", ".", " ", "::", "→"]

SCRIPTS = {
    # Says where each task began and ended, so that a split or a partition in the wrong place shows.
    "framed.py": """import os, sys
lines = sys.stdin.buffer.readlines()
sys.stdout.buffer.writelines(lines)
print("task", os.environ["mapreduce_task_partition"], len(lines), os.environ.get("map_input_start"), sep=sys.argv[1])
print("reporter:counter:job,lines,%d" % len(lines), file=sys.stderr)
""",
    "odd_ends.py": """import sys
for number, line in enumerate(sys.stdin.buffer):
    sys.stdout.buffer.write(line[:-1] + [b"\\n", b"\\r\\n", b"\\r"][number % 3])
sys.stdout.buffer.write(b"last")
""",
}


def generate(seed):
    """A case without its result, which Hadoop runs the same way every time. See support.streaming."""
    chance = random.Random(seed)
    while _has_race(case := _draw(chance)):
        pass
    return {"name": f"seed {seed}"} | case


def _has_race(case):
    """When two mappers send one reducer the same number of bytes, the order of their values is a matter of luck."""
    sizes = []

    def measure(trace):
        for reducer, records in (item for task in trace.maps for item in task.sent.items()):
            sizes.append((reducer, sum(len(key) + len(value) + 4 for key, value in records)))

    with tempfile.TemporaryDirectory() as folder, suppress(MrlabError):
        stream(folder, case["args"], case["files"], on_trace=measure)
    return len(set(sizes)) < len(sizes)


def _draw(chance):
    properties = {"mapreduce.job.maps": chance.choice([1, 1, 2, 2, 3, 4])}
    make = _aggregate_job if chance.random() < 0.08 else _keyed_job
    options, line = make(chance, properties)
    files = dict(SCRIPTS)
    for name in chance.sample(["a.txt", "B.txt", "c.gz", "d"], chance.choice([1, 1, 1, 2, 3])):
        text = _text(chance, line)
        files[f"in/{name}"] = (gzip.compress(text, mtime=0) if name.endswith(".gz") else text).decode("latin-1")
    settings = [word for name, value in properties.items() for word in ("-D", f"{name}={value}")]
    args = [*settings, "-files", ",".join(SCRIPTS), "-input", "in", "-output", "out", *options]
    return {"args": args, "files": files}


def _text(chance, line):
    ends = chance.choice([[b"\n"], [b"\n"], [b"\r\n"], [b"\n", b"\r", b"\r\n"]])
    text = b"".join(line() + chance.choice(ends) for _ in range(chance.choice([0, 3, 10, 25, 60, 150])))
    return b"\xef\xbb\xbf" * (chance.random() < 0.1) + (text.rstrip(b"\r\n") if chance.random() < 0.2 else text)


def _key_options(chance, flags):
    def position():
        return str(chance.randint(1, 3)) + (f".{chance.randint(1, 2)}" if chance.random() < 0.15 else "")

    def field():
        start = position()
        end = chance.choice(["", f",{start[0]}", f",{start[0]}", f",{position()}"])
        return f"-k{chance.choice(['', '', ' '])}{start}{end}{chance.choice(flags)}"

    return " ".join([field() for _ in range(chance.choice([0, 1, 1, 2, 3]))] + chance.choice([[], [], ["-nr"], ["-r"]]))


def _keyed_job(chance, properties):
    separator = chance.choice(SEPARATORS)
    pools = [[text.encode() for text in chance.choice([WORDS, NUMBERS, NUMBERS[:8]])] for _ in range(4)]
    pools = [chance.sample(pool, chance.randint(2, len(pool))) + NOT_UTF8 * (chance.random() < 0.15) for pool in pools]
    widths = chance.choice([[4], [3, 4], [1, 2, 3, 4]])

    properties["stream.map.output.field.separator"] = separator
    properties["stream.num.map.output.key.fields"] = chance.choice([1, 2, 3, 3])
    properties["mapreduce.map.output.key.field.separator"] = chance.choice([separator] * 4 + SEPARATORS[:4])
    for name in "stream.reduce.input.field", "stream.reduce.output.field", "mapreduce.output.textoutputformat":
        if chance.random() < 0.3:
            properties[f"{name}.separator"] = chance.choice([separator, *SEPARATORS])
    if chance.random() < 0.3:
        properties["stream.num.reduce.output.key.fields"] = chance.randint(0, 3)
    if chance.random() < 0.65:
        properties["mapreduce.job.output.key.comparator.class"] = LIBRARY + "KeyFieldBasedComparator"
        properties["mapreduce.partition.keycomparator.options"] = _key_options(chance, ["", "n", "n", "r", "nr", "rn"])

    commands = ["cat", "cat", "python3 framed.py ,", "python3 odd_ends.py"]
    options = ["-mapper", chance.choice(commands), "-numReduceTasks", str(chance.choice([0, 1, 1, 2, 2, 3, 5]))]
    for role, likelihood in ("-reducer", 0.7), ("-combiner", 0.2):
        options += [role, chance.choice(commands)] * (chance.random() < likelihood)
    if chance.random() < 0.5:
        options += ["-partitioner", LIBRARY + "KeyFieldBasedPartitioner"]
        properties["mapreduce.partition.keypartitioner.options"] = _key_options(chance, [""])
        if chance.random() < 0.2:
            properties["num.key.fields.for.partition"] = chance.randint(0, 2)
    if chance.random() < 0.1:
        options += ["-inputformat", "KeyValueTextInputFormat"]
    elif chance.random() < 0.1:
        properties["textinputformat.record.delimiter"] = chance.choice([separator, "a", "\n", "ab"])
    elif chance.random() < 0.1:
        properties["stream.map.input.ignoreKey"] = "false"
    return options, lambda: separator.encode().join(map(chance.choice, pools[: chance.choice(widths)]))


def _aggregate_job(chance, _properties):
    whole = ["0", "7", "-3", "+4", "9223372036854775807"]
    values = dict.fromkeys(["LongValueSum", "longvaluemax", "LongValueMin"], whole)
    values |= dict.fromkeys(["StringValueMax", "StringValueMin", "UniqValueCount"], WORDS)
    values |= {"DoubleValueSum": ["0.1", "1e7", "-2.5", "1e-4", " 3d"], "ValueHistogram": ["a", "b\t3", "c\t10", ""]}

    def line():
        kind = chance.choice(list(values))
        return f"{kind}:{chance.choice(WORDS[:9])}\t{chance.choice(values[kind])}".encode()

    return ["-mapper", "cat", "-reducer", "aggregate", "-numReduceTasks", str(chance.randint(1, 3))], line
