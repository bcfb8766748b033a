"""Wrong jobs beyond the gallery: each is flagged once, for the right reason and in the right step."""

import pytest
from support.check_jobs import (
    AMOUNTS,
    HEADED,
    PRODUCTS,
    SALES,
    SUM,
    TAGGED,
    TWO_TABLES,
    WORD_MAPPER,
    WORDS,
    Job,
    current_key,
    each_group,
    each_line,
    each_sale,
    job,
    lessons,
    mrjob,
    replay,
    script,
    step,
)
from support.platforms import job_case

BY_DATE = each_sale("out(date, amount)")
PAIRS = each_line("out(*line.split(','))")
MEAN = each_group("out(key, '%.1f' % (sum(map(float, values)) / len(values)))")
FORGETFUL = current_key("out(current, total)", flush=False)
TOP_TWO = each_group(
    "best.append((-sum(map(int, values)), key))", "best = []", "for n, key in sorted(best)[:2]: out(key, -n)"
)
SWAP = each_line("out(*line.split('\\t')[::-1])")
BY_MONTH = each_group("out(key, len(rows))", key="row[0][:7]")
MANY = [f"{number * 7919 % 1000},x\n" for number in range(300)]

# The job, then its lesson and step, and any further ones.
JOBS = {
    "next() skips the heading": (
        job(each_sale("out(product, amount)", "next(sys.stdin)"), SUM, HEADED),
        "first-line-lost",
        1,
    ),
    "tail skips the heading": (job("tail -n +2", None, HEADED, reducers=0), "first-line-lost", 1),
    "heading in each of several files": (
        job(each_sale("out(product, amount)", "sys.stdin.readline()"), SUM, {"a": HEADED, "b": HEADED}),
        "first-line-lost",
        1,
    ),
    "DictReader": (
        job(
            script("import csv\nfor row in csv.DictReader(sys.stdin): out(row['product'], row['amount'])"), SUM, HEADED
        ),
        "mapper-needs-start",
        1,
    ),
    "line numbers": (
        job(each_line("n += 1\nfor word in line.split(): out(word, n)", "n = 0"), None, WORDS),
        "mapper-state",
        1,
    ),
    "section carried forward": (
        job(
            each_line("if line[0] == '[': section = line\nelse: out(section, line)", "section = '?'"),
            SUM,
            "[a]\n1\n2\n[b]\n3\n4\n",
        ),
        "mapper-state",
        1,
    ),
    "one repeated line among many": (
        job(
            each_line("if line != last: out(*line.split(','))\nlast = line", "last = None"),
            None,
            "".join([*MANY[:138], *MANY[137:]]),
        ),
        "mapper-state",
        1,
    ),
    "a mean from each mapper": (
        job(script("v = [int(line.split(',')[3]) for line in sys.stdin]\nif v: out('mean', sum(v) / len(v))"), MEAN),
        "mapper-state",
        1,
    ),
    "a threshold in the mapper": (
        job(
            each_line("seen.update(line.split())", "seen = Counter()", "for k, n in seen.items(): n > 1 and out(k, n)"),
            SUM,
            WORDS,
        ),
        "mapper-state",
        1,
    ),
    "a heading from each mapper": (job(each_line("print(line)", "print('heading')"), reducers=0), "mapper-state", 1),
    "ordered, with no reducer": (job("cat", None, "a\nb\nccc\nddd\n", ordered=True, reducers=0), "part-order", 1),
    "secondary sort with no partitioner": (
        job(each_sale("out(shop, amount)"), each_group("out(*rows[0])"), key_fields=2, sort="-k1,1 -k2,2nr"),
        "group-split",
        1,
    ),
    "keys that share a reducer up to 6": (
        job(PAIRS, each_group("out(key, len(rows))", key="row[0][:2]"), "a:0,1\na:l,1\nb:0,1\n"),
        "group-split",
        1,
    ),
    "comma for a tab": (
        job(each_sale("print(product, amount, sep=',')"), SUM.replace("split('\\t')", "split(',')")),
        "whole-line-key",
        1,
    ),
    "lower case in the reducer's dict": (
        job(
            WORD_MAPPER,
            each_line("seen[line.split()[0].lower()] += 1", "seen = Counter()", "for row in seen.items(): out(*row)"),
            "Apple pie\napple tart\nBanana\nbanana split\napple\n",
        ),
        "group-split",
        1,
    ),
    "grand total": (
        job(AMOUNTS, script("out('total', sum(int(line.split()[1]) for line in sys.stdin))")),
        "per-reducer",
        1,
    ),
    "ranks": (job(AMOUNTS, each_group("n += 1\nout(n, key)", "n = 0")), "per-reducer", 1),
    "a heading from each reducer": (
        job(AMOUNTS, each_group("out(key, len(rows))", "out('product', 'sales')")),
        "per-reducer",
        1,
    ),
    "wc as the reducer": (job(AMOUNTS, "wc -l"), "per-reducer", 1),
    "top two in the second step": (Job([step(AMOUNTS, SUM), step("cat", TOP_TWO)]), "per-reducer", 2),
    "months in the first step": (
        Job([step(BY_DATE, BY_MONTH), step(SWAP, SUM.replace("sum(map(int, values))", "len(rows)"))]),
        "group-split",
        1,
    ),
    "a side output from each reducer": (
        Job(
            [
                step(AMOUNTS, script("out(sum(int(line.split()[1]) for line in sys.stdin))"), side_output="total.txt"),
                step(
                    AMOUNTS,
                    each_group("out(key, sum(map(int, values)) / total)", "total = int(open('total.txt').readline())"),
                ),
            ]
        ),
        "per-reducer",
        1,
    ),
    "head as the second mapper": (Job([step(AMOUNTS, SUM), step("head -2", reducers=0)]), "mapper-state", 2),
    "join crashes in one order": (
        job(
            TAGGED,
            each_line("k, tag, v = line.split()\nif tag == 'A': price[k] = v\nelse: out(k, price[k], v)", "price = {}"),
            TWO_TABLES,
        ),
        "value-order",
        1,
    ),
    "join crashes in the pipe's order": (
        job(
            TAGGED.replace('"A"', '"Z"'),
            each_line("k, tag, v = line.split()\nif tag == 'Z': price[k] = v\nelse: out(k, price[k], v)", "price = {}"),
            TWO_TABLES,
        ),
        "value-order",
        1,
    ),
    "distinct by neighbours": (
        job(PAIRS, each_group("out(key, len(list(groupby(values))))"), "k,a\nk,a\nk,b\n"),
        "value-order",
        1,
    ),
    "median without a sort": (
        job(PAIRS, each_group("out(key, values[len(values) // 2])"), "k,1\nk,2\nk,3\n"),
        "value-order",
        1,
    ),
    "a tie for the maximum": (
        job(PAIRS, each_group("out(*max(rows, key=lambda row: row[1]))"), "k,5,ann\nk,5,bob\nk,1,cy\n"),
        "value-order",
        1,
    ),
    "first of two close decimals": (job(PAIRS, each_group("out(key, values[0])"), "k,2.5\nk,2.6\n"), "value-order", 1),
    "unsorted list, also as the combiner": (
        job(PRODUCTS, (joined := each_group("out(key, ','.join(values))")), combiner=joined),
        "list-order",
        1,
    ),
    "unsorted lists from the mappers": (
        job(
            each_sale(
                "sold[shop].append(product)",
                "sold = defaultdict(list)",
                "for k, v in sold.items(): out(k, ','.join(v))",
            ),
            joined,
        ),
        "list-order",
        1,
    ),
    "ties in a sort": (job(PAIRS, "cat", "2,b\n1,z\n2,a\n", ordered=True, sort="-k1,1n", reducers=1), "tie-order", 1),
    "sort on a field outside the key": (
        job(AMOUNTS, each_group("out(*rows[0])"), sort="-k1,1 -k2,2nr"),
        "sort-field",
        1,
    ),
    "order in the second step": (
        Job([step(AMOUNTS, SUM), step(each_line("out('all', line.split()[0])"), joined)]),
        "list-order",
        2,
    ),
    "mean of means, off by a last digit": (
        job(PAIRS, MEAN, "k,1.0\nk,1.0\nk,1.4\n", combiner=MEAN),
        "combiner-partial",
        1,
    ),
    "mean of means, group never cut": (
        job(PAIRS, MEAN, "".join(f"a{n},1\n" for n in range(60)) + "k,1\nk,2\nk,9\n", combiner=MEAN),
        "combiner-partial",
        1,
    ),
    "threshold in the combiner": (
        job(WORD_MAPPER, (common := current_key("total > 1 and out(current, total)")), WORDS, combiner=common),
        "combiner-partial",
        1,
    ),
    "combiner counts lines": (
        job(WORD_MAPPER, SUM, WORDS, combiner=each_group("out(key, len(rows))")),
        "combiner-twice",
        1,
    ),
    "conversion done twice": (
        job(AMOUNTS, (doubled := each_group("out(key, 2 * sum(map(int, values)))")), combiner=doubled),
        "combiner-changes",
        1,
    ),
    "reducer needs the combiner": (
        job(
            AMOUNTS,
            each_group("out(key, sum(int(r[1]) for r in rows) / sum(int(r[2]) for r in rows))"),
            combiner=each_group("out(key, sum(map(int, values)), len(rows))"),
        ),
        "combiner-required",
        1,
    ),
    "combiner writes a space": (
        job(AMOUNTS, SUM, combiner=each_group("print(key, sum(map(int, values)))")),
        "combiner-format",
        1,
    ),
    "combiner cannot read the mapper": (
        job(AMOUNTS, SUM, combiner=each_group("out(key, rows[0][2])")),
        "combiner-crash",
        1,
    ),
    "combiner shortens the key": (job(BY_DATE, SUM, combiner=BY_MONTH), "combiner-key", 1),
    "combiner loses its last group": (job(AMOUNTS, SUM, combiner=FORGETFUL), "last-group", 1),
    "last group, also as the combiner": (job(WORD_MAPPER, FORGETFUL, WORDS, combiner="reducer1.py"), "last-group", 1),
    "last group, one reducer": (job(AMOUNTS, FORGETFUL, reducers=1), "last-group", 1),
    "last group, one key": (job(each_sale("out('all', amount)"), FORGETFUL), "last-group", 1),
    "last group, filtered anyway": (
        job(AMOUNTS, current_key("total > 10 and out(current, total)", flush=False), reducers=1),
        "last-group",
        1,
    ),
    "last group, left out of the best": (
        job(
            AMOUNTS,
            current_key("best = max(best, (total, current))", "best = 0, ''", "out(*best)", flush=False),
            reducers=1,
        ),
        "last-group",
        1,
    ),
    "last group, in the first step": (Job([step(AMOUNTS, FORGETFUL), step(SWAP, "cat")]), "last-group", 1),
    "last group, in awk": (
        job(AMOUNTS, """awk '$1 != k && NR > 1 { print k "\\t" n; n = 0 } { k = $1; n += $2 }'"""),
        "last-group",
        1,
    ),
    "mean of nothing": (
        job(
            each_sale("out('all', amount)"),
            script("v = [int(line.split()[1]) for line in sys.stdin]\nout(sum(v) / len(v))"),
        ),
        "idle-reducer",
        1,
    ),
    "idle, of a stated number": (job(WORD_MAPPER, SUM + "key\n", WORDS, reducers=2), "idle-reducer", 1),
    "idle, among many keys": (job(PAIRS, each_group("out(key)", after="key"), "".join(MANY)), "idle-reducer", 1),
    "idle, and months apart": (job(BY_DATE, BY_MONTH + "key\n"), "group-split", 1, "idle-reducer", 1),
    "None from an idle mapper": (
        job(
            script("out('max', max((int(line.split(',')[3]) for line in sys.stdin), default=None))"),
            each_group("out(key, max(map(int, values)))"),
        ),
        "empty-split",
        1,
    ),
    "hash() as a key": (job(each_sale("out(hash(product) % 100, amount)"), SUM), "hash", 1),
    "hash() that mappers must agree on": (
        job(each_sale("out(hash(product), amount)"), each_group("out(sum(map(int, values)))")),
        "hash",
        1,
    ),
    "set of two": (job(PAIRS, each_group("out(key, *set(values))"), "k,a\nk,b\n"), "hash", 1),
    "random sample": (
        job(each_sale("if random.random() < 0.5: out(product, amount)", "import random"), SUM, SALES * 4),
        "random",
        1,
    ),
    "clock, in the second step": (
        Job([step(AMOUNTS, SUM), step("cat", each_group("out(key, time.time_ns())", "import time"))]),
        "random",
        2,
    ),
    "a fault in each step": (
        Job([step(each_sale("out(product, amount)", "sys.stdin.readline()"), SUM), step("cat", TOP_TWO)], HEADED),
        "first-line-lost",
        1,
        "per-reducer",
        2,
    ),
    "mrjob mean of means": (
        Job(
            [
                mrjob("""
            def mapper(self, _, line): yield line.split(",")[2], int(line.split(",")[3])
            def reducer(self, product, amounts):
                amounts = list(amounts)
                yield product, sum(amounts) / len(amounts)
            combiner = reducer
            """)
            ]
        ),
        "combiner-partial",
        1,
    ),
    "mrjob best of each reducer": (
        Job(
            [
                mrjob("""
            def mapper(self, _, line): yield line.split(",")[2], int(line.split(",")[3])
            def reducer_init(self): self.totals = []
            def reducer(self, product, amounts): self.totals.append((sum(amounts), product))
            def reducer_final(self): yield from sorted(self.totals)[-1:]
            """)
            ]
        ),
        "per-reducer",
        1,
    ),
}


@pytest.mark.parametrize("name", [job_case(*entry) for entry in JOBS.items()])
def test_a_wrong_job_is_flagged_for_its_own_fault(name, tmp_path):
    wrong, *expected = JOBS[name]
    report = wrong.check(tmp_path)
    assert lessons(report) == list(zip(expected[::2], expected[1::2], strict=True))
    for finding in (finding for finding in report.findings if finding.severity == "error"):
        assert 1 <= finding.input_count <= 5
        assert [again.topic for again in replay(finding).findings] == [finding.topic]
