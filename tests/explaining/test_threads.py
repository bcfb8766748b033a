"""Threads through scripts of many styles, against answers that follow from reading each script."""

import random

import psutil
import pytest
from support.explained import draw, findings, key_number, make_job, page_data, results, rows, sources

from mrlab.explaining.threads import finder

ONE_MAPPER = {"mapreduce.job.maps": "1"}
WORDS = "import sys\nfor line in sys.stdin:\n    for word in line.split(): print(word, 1, sep='\\t')"
GROUPS = """import sys, itertools
rows = (line.split("\\t") for line in sys.stdin)
totals = [(key, sum(int(row[1]) for row in group)) for key, group in itertools.groupby(rows, lambda row: row[0])]
"""
COUNTS = "a\t1\na\t2\nb\t7\nc\t3\nd\t5\n"


def mapped(folder, mapper, text, follow=(), **scripts):
    job = make_job(folder / "job", '[[step]]\nmapper = "mapper.py"\nreducers = 0', mapper=mapper, **scripts)
    return page_data(draw(folder, job, text, properties=ONE_MAPPER, follow=follow))[0]


def reduced(folder, reducer, text=COUNTS, follow=()):
    job = make_job(folder / "job", '[[step]]\nmapper = "cat"\nreducer = "reducer.py"', reducer=reducer)
    return page_data(draw(folder, job, text, follow=follow))[0]


MAPPERS = {
    "words that only resemble the key": (
        WORDS,
        "the, other\nthe 2\n2 22\n",
        {"the,": ["the, other"], "other": ["the, other"], "the": ["the 2"], "2": ["the 2", "2 22"], "22": ["2 22"]},
    ),
    "a computed key that is another line's text": (
        "import sys\nfor line in sys.stdin:\n    if line != 'x\\n': print(len(line) - 1, 1, sep='\\t')",
        "333\nx\n1\n22\n3\n",
        {"3": ["333"], "1": ["1", "3"], "2": ["22"]},
    ),
    "in-mapper combining": (
        "import sys, collections\n"
        "for item in collections.Counter(sys.stdin.read().split()).items(): print(*item, sep='\\t')",
        "a b\na c\nd\na b b\n",
        {"a": ["a b", "a c", "a b b"], "b": ["a b", "a b b"], "c": ["a c"], "d": ["d"]},
    ),
    "line numbers": (
        "import sys\nfor number, line in enumerate(sys.stdin, 1): print(number, line.strip(), sep='\\t')",
        "3\n1\n2\n",
        {"1": ["3"], "2": ["1"], "3": ["2"]},
    ),
    "a heading that names the columns": (
        "import sys, csv\nfor row in csv.DictReader(sys.stdin): print(row['city'], 1, sep='\\t')",
        "name,city\nann,rome\nrome,oslo\nbo,rome\n",
        {"rome": ["ann,rome", "bo,rome"], "oslo": ["rome,oslo"]},
    ),
    "sections that set the key": (
        "import sys\nkey = None\nfor line in sys.stdin:\n"
        "    if line[0] == '#': key = line[1:-1]\n    else: print(key, 1, sep='\\t')",
        "#a\nx\n#b\ny\nz\n",
        {"a": ["#a", "x"], "b": ["#b", "y", "z"]},
    ),
    "the two largest": (
        "import sys\nfor number in sorted(map(int, sys.stdin))[-2:]: print('top', number, sep='\\t')",
        "5\n9\n1\n7\n",
        {"top": ["9", "7"]},
    ),
    "a count of the lines": (
        "import sys\nprint('lines', len(sys.stdin.readlines()), sep='\\t')",
        "x\ny\nz\n",
        {"lines": ["x", "y", "z"]},
    ),
    "duplicates dropped": (
        "import sys\nfor word in set(sys.stdin.read().split()): print(word)",
        "a b\nc\nb\n",
        {"a": ["a b"], "b": ["a b", "b"], "c": ["c"]},
    ),
    "random values": (
        "import sys, random\nfor line in sys.stdin: print(line[0], random.random(), sep='\\t')",
        "ab\nba\nac\n",
        {"a": ["ab", "ac"], "b": ["ba"]},
    ),
    "output as the process ends": (
        "import atexit, sys\nfor line in sys.stdin: atexit.register(print, line[0])",
        "ab\nba\n",
        {"a": ["ab"], "b": ["ba"]},
    ),
    "an exit that skips Python's clean-up": (
        "import os, sys\nfor line in sys.stdin: print(line[0], flush=True)\nos._exit(0)",
        "ab\nba\n",
        {"a": ["ab"], "b": ["ba"]},
    ),
    "files of its own in the task's folder": (
        "import os, sys\nos.mkdir('work')\nwith open('lines', 'a') as file: file.writelines(sys.stdin)\n"
        "for line in open('lines'): print(line[0])",
        "ab\nba\n",
        {"a": ["ab"], "b": ["ba"]},
    ),
    "streams that the script wraps and closes": (
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding='utf-8')\n"
        "with open(0, encoding='utf-8') as lines:\n    for line in lines: print(line[0], 1, sep='\\t')\nsys.exit(0)",
        "你好\n好你\n",
        {"你": ["你好"], "好": ["好你"]},
    ),
}


@pytest.mark.parametrize(("mapper", "text", "expected"), MAPPERS.values(), ids=MAPPERS)
def test_a_key_is_tied_to_the_lines_that_gave_it(tmp_path, mapper, text, expected):
    assert sources(mapped(tmp_path, mapper, text)) == expected


REDUCERS = {
    "output that names another key": (
        GROUPS + "for key, total in totals: print(chr(ord(key) + 1), total, sep='\\t')",
        {"a": ["b\t3"], "b": ["c\t7"], "c": ["d\t3"], "d": ["e\t5"]},
    ),
    "the top two": (
        GROUPS + "for key, total in sorted(totals, key=lambda item: -item[1])[:2]: print(total, key)",
        {"a": [], "b": ["7 b"], "c": [], "d": ["5 d"]},
    ),
    "ranks": (
        GROUPS + "for rank, (key, total) in enumerate(totals): print(rank, key, sep='\\t')",
        {"a": ["0\ta"], "b": ["1\tb"], "c": ["2\tc"], "d": ["3\td"]},
    ),
    "the top two with their ranks": (
        GROUPS + "for rank, item in enumerate(sorted(totals, key=lambda item: -item[1])[:2], 1): print(rank, *item)",
        {"a": [], "b": ["1 b 7"], "c": [], "d": ["2 d 5"]},
    ),
    "a heading and a grand total": (
        GROUPS + "print('key')\nfor key, _ in totals: print(key)\nprint('all', sum(dict(totals).values()), sep='\\t')",
        {key: [key, "all\t18"] for key in "abcd"},
    ),
    "a count of the groups": (GROUPS + "print(len(totals))", {key: ["4"] for key in "abcd"}),
    "the last group forgotten": (
        GROUPS + "for key, total in totals[:-1]: print(key, total, sep='\\t')",
        {"a": ["a\t3"], "b": ["b\t7"], "c": ["c\t3"], "d": []},
    ),
}


@pytest.mark.parametrize(("reducer", "expected"), REDUCERS.values(), ids=REDUCERS)
def test_a_key_is_tied_to_the_lines_that_its_reducer_wrote_for_it(tmp_path, reducer, expected):
    step = reduced(tmp_path, reducer)
    assert results(step) == expected


def test_equal_lines_go_to_their_own_groups(tmp_path):
    step = reduced(tmp_path, GROUPS + "for _, total in totals: print(total)")
    (lane,) = step["reducers"]
    tied = [(text, [step["keys"][key]["text"] for key in keys]) for _, text, keys in lane["part"]["rows"]]
    assert tied == [("3\t", ["a"]), ("7\t", ["b"]), ("3\t", ["c"]), ("5\t", ["d"])]


def test_values_in_an_order_that_changes_with_each_process(tmp_path):
    reducer = GROUPS + "for key, _ in totals: print(key.upper(), ''.join(set('abcdefghijklmnop')), sep='\\t')"
    assert {key: [line[0] for line in lines] for key, lines in results(reduced(tmp_path, reducer)).items()} == {
        key: [key.upper()] for key in "abcd"
    }


@pytest.mark.parametrize(
    ("reducer", "key", "expected"),
    [
        ("the top two", "a", {"nothing"}),
        ("the top two with their ranks", "c", {"nothing"}),
        # Without this group the one before it would be forgotten, so it does affect the output.
        ("the last group forgotten", "d", set()),
    ],
)
def test_only_a_proof_says_that_a_group_gave_nothing(tmp_path, reducer, key, expected):
    step = reduced(tmp_path, REDUCERS[reducer][0])
    assert (results(step)[key], findings(step, "reducers", key)) == ([], expected)


def test_random_keys_are_tied_to_nothing(tmp_path):
    mapper = "import sys, random\nfor line in sys.stdin: print(random.randrange(20), 1, sep='\\t')"
    step = mapped(tmp_path, mapper, "".join(f"{number}\n" for number in range(40)))
    for key, lines in sources(step).items():
        assert (lines, findings(step, "mappers", key)) == ([], {"unrepeatable"})


def test_a_record_that_needs_no_input(tmp_path):
    step = mapped(tmp_path, "print('start')\n" + WORDS, "here\nthere\n")
    assert (sources(step)["start"], findings(step, "mappers", "start")) == ([], {"constant"})
    assert sources(step)["there"] == ["there"]


def test_state_in_the_jobs_own_module_does_not_outlast_a_rerun(tmp_path):
    mapper = "import sys, seen\nfor line in sys.stdin:\n    if line not in seen.lines: print(line[0])\n"
    step = mapped(tmp_path, mapper + "    seen.lines.add(line)", "ab\nba\n", seen="lines = set()")
    assert sources(step) == {"a": ["ab"], "b": ["ba"]}


@pytest.mark.unix("the tasks are awk and uniq")
def test_programs_that_are_not_python(tmp_path):
    job = make_job(tmp_path / "job", "[[step]]\nmapper = \"awk '{print $2}'\"\nreducer = 'uniq -c'")
    (step,) = page_data(draw(tmp_path, job, "a b\nb a\nc b\n"))
    assert sources(step) == {"a": ["b a"], "b": ["a b", "c b"]}
    assert {key: line.split() for key, (line,) in results(step).items()} == {"a": ["1", "a"], "b": ["2", "b"]}


def test_the_built_in_aggregate_reducer(tmp_path):
    job = make_job(tmp_path / "job", '[[step]]\nmapper = "cat"\nreducer = "aggregate"')
    (step,) = page_data(draw(tmp_path, job, "LongValueSum:x\t2\nLongValueMax:x\t9\nLongValueSum:x\t3\n"))
    assert results(step) == {"LongValueMax:x": ["x\t9"], "LongValueSum:x": ["x\t5"]}


def test_a_rerun_that_never_ends_is_stopped_and_the_page_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "SPARE_SECONDS", 0.5)
    step = mapped(tmp_path, "import sys\nwhile sys.stdin.readline() != 'end\\n': pass\nprint('done')", "a\nend\n")
    assert (sources(step), findings(step, "mappers", "done")) == ({"done": []}, {"time"})
    servers = [found for found in psutil.process_iter(["cmdline"]) if "server.py" in str(found.info["cmdline"])]
    assert not set(servers) & set(psutil.Process().children(recursive=True))


def test_one_process_proves_all_the_threads_of_a_task(tmp_path):
    log = tmp_path / "processes"
    mapper = f"import os\nwith open({str(log)!r}, 'a') as log: print(os.getpid(), file=log)\n{WORDS}"
    step = mapped(tmp_path, mapper, "".join(f"w{number}\n" for number in range(300)))
    assert sources(step) == {f"w{number}": [f"w{number}"] for number in range(300)}
    assert len(set(log.read_text().split())) == 2


def test_tasks_that_share_a_lane_keep_their_threads(tmp_path):
    job = make_job(tmp_path / "job", '[[step]]\nmapper = "cat"\nreducer = "reducer.py"', reducer=WORDS)
    text = "".join(f"k{number}\t\n" for number in range(200))
    (step,) = page_data(draw(tmp_path, job, text, reducers=50, properties={"mapreduce.job.maps": "60"}))
    assert step["mappers"][-1]["tasks"] > 1 and step["reducers"][-1]["tasks"] > 1
    assert sources(step) == {f"k{number}": [f"k{number}\t"] for number in range(200)}
    assert results(step) == {f"k{number}": [f"k{number}\t1"] for number in range(200)}


@pytest.fixture(scope="module")
def long_text():
    chance = random.Random(7)
    lines = [" ".join(f"w{int(chance.paretovariate(0.5))}" for _ in range(3)) for _ in range(5000)]
    lines.insert(4321, "a rare word")
    return "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("mapper", [WORDS, MAPPERS["in-mapper combining"][0], "input()\n" + WORDS])
def test_in_a_sample_every_key_has_true_lines_and_the_count_is_a_minimum(tmp_path, long_text, mapper):
    step = mapped(tmp_path, mapper, long_text, follow=["rare"])
    assert step["sampled"]
    assert sources(step)["rare"] == ["a rare word"]
    for key, lines in sources(step).items():
        assert lines and all(key in line.split() for line in lines)
    assert "more" in findings(step, "mappers", "w1")
    assert "more" not in findings(step, "mappers", "rare")


def test_in_a_sample_a_mapper_with_state_is_not_tied_to_the_wrong_section(tmp_path):
    text = "".join(f"#s{section}\n" + f"line of {section}\n" * 20 for section in range(100))
    step = mapped(tmp_path, MAPPERS["sections that set the key"][0], text, follow=["s77"])
    assert sources(step)["s1"]
    for key, lines in sources(step).items():
        assert set(lines) <= {f"#{key}", f"line of {key[1:]}"}


def test_in_a_sample_a_reducers_lines_are_found_anywhere_in_its_output(tmp_path):
    text = "".join(f"k{number:04}\t{number}\n" for number in range(3000))
    step = reduced(tmp_path, REDUCERS["the last group forgotten"][0], text, follow=["k2345"])
    assert results(step) == {key["text"]: [f"{key['text']}\t{int(key['text'][1:])}"] for key in step["keys"]}
    assert rows(step["reducers"], "part", key_number(step, "k2345")) == ["k2345\t2345"]


def test_in_a_sample_a_rank_that_cannot_be_reproduced_is_tied_to_nothing(tmp_path):
    text = "".join(f"k{number:04}\t1\n" for number in range(3000))
    step = reduced(tmp_path, REDUCERS["ranks"][0], text, follow=["k2345"])
    assert results(step)["k0003"] == ["3\tk0003"]
    assert (results(step)["k2345"], findings(step, "reducers", "k2345")) == ([], set())


SEARCHED_MAPPERS = {
    # Its keys are not in its input, so only their positions can show where to look.
    "in the order of its lines": ("for line in lines: print(line.strip()[::-1], 1, sep='\\t')", "erar"),
    "at its end": ("for word in sorted(set(''.join(lines).split())): print(word, 1, sep='\\t')", "rare"),
}


@pytest.mark.parametrize(("body", "key"), SEARCHED_MAPPERS.values(), ids=SEARCHED_MAPPERS)
def test_a_rare_key_is_found_without_rerunning_the_whole_split(tmp_path, body, key):
    log = tmp_path / "lines"
    mapper = f"import sys\nlines = list(sys.stdin)\nwith open({str(log)!r}, 'a') as log: print(len(lines), file=log)\n"
    lines = [f"w{number % 9}-{'x' * (number % 200)}\n" for number in range(40_000)]
    lines.insert(39_000, "rare\n")
    step = mapped(tmp_path, mapper + body, "".join(lines), follow=[key])
    assert sources(step)[key] == ["rare"]
    real, *reruns = map(int, log.read_text().split())
    assert sum(reruns) < real / 2


def test_a_key_is_found_even_if_nothing_suggests_where_to_look(tmp_path, long_text):
    mapper = "import sys\nfor word in sorted(set(sys.stdin.read().split())): print(word[::-1], 1, sep='\\t')"
    assert sources(mapped(tmp_path, mapper, long_text, follow=["erar"]))["erar"] == ["a rare word"]


@pytest.mark.parametrize("printed", ["line", "line[2:]"])
def test_a_group_that_gives_thousands_of_lines_gets_them_all(tmp_path, printed):
    """Without their keys, the lines of `a` are also found inside those of `c`."""
    text = "a\t1\n" * 2000 + "b\t2\n" + "c\t1\n" * 3000
    step = reduced(tmp_path, f"import sys\nfor line in sys.stdin: sys.stdout.write({printed})", text)
    output = step["reducers"][0]["output"]
    assert {key: output["tally"][str(key_number(step, key))] for key in "abc"} == {"a": 2000, "b": 1, "c": 3000}
    assert [at for at, _, keys in output["rows"] if key_number(step, "c") in keys] == [2001, 2002, 2003]
