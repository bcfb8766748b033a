"""Right jobs that look wrong to a careless check."""

import gzip

import pytest
from support.check_jobs import (
    AMOUNTS,
    HEADED,
    PRICES,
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
    script,
    step,
)
from support.platforms import job_case

BY_DATE = each_sale("out(date, amount)")
NO_HEADING = each_sale("out(product, amount)", before="sys.stdin.readline()")
TOP_TWO = each_group(
    "best.append((-sum(map(int, values)), key))", "best = []", "for n, key in sorted(best)[:2]: out(key, -n)"
)
FLOATS = "".join(
    f"k{n % 2},{value}\n" for n, value in enumerate([0.1, 1e6, 0.2, 0.7, 0.3, -1e6, -0.6, 33.33, 0.0, 0.01])
)
PAIRS = each_line("out(*line.split(','))")
MEAN = each_group("total = 0\nfor value in values: total += float(value)\nout(key, FORM)")
WHOLE_FILES = '{ "mapreduce.input.fileinputformat.split.minsize" = 1000000000 }'

JOBS = {
    "current-key loop": job(WORD_MAPPER, current_key("out(current, total)"), WORDS, combiner=SUM),
    "dict accumulation": job(
        AMOUNTS,
        each_line("k, v = line.split(); sums[k] += int(v)", "sums = Counter()", "for item in sums.items(): out(*item)"),
    ),
    "in-mapper combining": job(
        each_line("seen.update(line.split())", "seen = Counter()", "for item in seen.items(): out(*item)"), SUM, WORDS
    ),
    "a set in the mapper only saves work": job(
        each_sale("seen.add((shop, product))", "seen = set()", "for pair in seen: out(*pair)"),
        each_group("out(key, len(set(values)))"),
    ),
    "a total from each mapper, even an idle one": job(script("out('lines', sum(1 for _ in sys.stdin))"), SUM),
    "heading skipped by content": job(each_sale("if amount.isdigit(): out(product, amount)"), SUM, HEADED),
    "heading skipped in the first split": job(
        each_sale("out(product, amount)", "if os.environ['mapreduce_map_input_start'] == '0': sys.stdin.readline()"),
        SUM,
        HEADED,
    ),
    "heading skipped in files kept whole": job(NO_HEADING, SUM, HEADED, properties=WHOLE_FILES),
    "heading skipped in a packed file": job(NO_HEADING, SUM, {"in.csv.gz": gzip.compress(HEADED.encode())}),
    "filter drops the last group": job(AMOUNTS, current_key("total > 10 and out(current, total)")),
    "filter drops the large groups": job(AMOUNTS, current_key("total < 5 and out(current, total)")),
    "filter drops everything": job(AMOUNTS, current_key("total > 1000 and out(current, total)")),
    "only a total": job(AMOUNTS, script("out('total', sum(int(line.split()[1]) for line in sys.stdin))"), reducers=1),
    "only a total, under one key": job(
        each_sale("out('all', amount)"), script("out(sum(int(line.split()[1]) for line in sys.stdin))")
    ),
    "a sentinel ends the last group": job(
        each_sale("out(product, amount)", after="out('~', 0)"),
        current_key("out(current, total)", flush=False),
        reducers=1,
    ),
    "number of groups": job(AMOUNTS, each_group("n += 1", "n = 0", "out(n)"), reducers=1),
    "sums without their keys": job(AMOUNTS, each_group("out(sum(map(int, values)))")),
    "steps from key to key": job(
        BY_DATE,
        each_group("n = sum(map(int, values))\nif last: out(last[0], n - last[1])\nlast = key, n", "last = None"),
        reducers=1,
    ),
    "pairs of neighbours": job(BY_DATE, each_group("if last: out(last, key)\nlast = key", "last = None"), reducers=1),
    "above the average": job(
        AMOUNTS,
        each_group(
            "sums[key] = sum(map(int, values))",
            "sums = {}",
            "for k, n in sums.items():\n    if n > sum(sums.values()) / len(sums): out(k, n)",
        ),
        reducers=1,
    ),
    "months seen twice": job(
        BY_DATE,
        each_group("if len(rows) > 1: out(key)", key="row[0][:7]"),
        SALES.replace("-02-", "-01-").replace("-03-", "-01-"),
        reducers=1,
    ),
    "top two, one reducer": job(AMOUNTS, TOP_TWO, ordered=True, reducers=1),
    "top two in two steps": Job([step(AMOUNTS, TOP_TWO), step("cat", TOP_TWO, reducers=1)], ordered=True),
    "join by file name": job(
        TAGGED,
        each_group(
            "for _, a, price in rows:\n  for _, b, n in rows:\n    if a + b == 'AB': out(key, int(price) * int(n))"
        ),
        TWO_TABLES,
    ),
    "join by secondary sort": job(
        TAGGED,
        each_group("for row in rows[1:]: out(key, int(rows[0][2]) * int(row[2]))"),
        TWO_TABLES,
        key_fields=2,
        partition="-k1,1",
    ),
    "join by folder name": job(
        TAGGED.replace(
            '"prices" in os.environ["map_input_file"]', 'os.environ["map_input_file"].split("/")[-2] == "p"'
        ),
        each_group("out(key, *sorted(row[2] for row in rows))"),
        {"p/part": PRICES, "s/part": SALES},
    ),
    "map-side join": Job(
        [
            step(
                each_sale(
                    "out(product, price[product])",
                    "price = dict(line.strip().split(',') for line in open('prices.csv'))",
                ),
                reducers=0,
            )
        ],
        files={"prices.csv": PRICES},
    ),
    "secondary sort": job(
        each_sale("out(shop, amount, product)"),
        each_group("out(*rows[0])"),
        key_fields=3,
        partition="-k1,1",
        sort="-k1,1 -k2,2nr -k3,3",
    ),
    "partition on characters": job(BY_DATE, each_group("out(key, len(rows))", key="row[0][:7]"), partition="-k1.1,1.7"),
    "map-only filter": job(each_line("if 'tea' in line: print(line)"), reducers=0),
    "identity reducer": job(AMOUNTS),
    "cat as the reducer": job(AMOUNTS, "cat"),
    "sorted index": job(PRODUCTS, each_group("out(key, ' '.join(sorted(set(values))))")),
    "index with a combiner": job(
        PRODUCTS, (merge := each_group("out(key, ' '.join(sorted(set(' '.join(values).split()))))")), combiner=merge
    ),
    "float sums": job(PAIRS, MEAN.replace("FORM", "total"), FLOATS, combiner=MEAN.replace("FORM", "total")),
    "float mean that rounds either way": job(
        PAIRS, MEAN.replace("FORM", "'%.1f' % (total / len(values))"), "k,0.1\nk,0.2\nk,0.3\nk,0.8\n"
    ),
    "floats in JSON": job(PAIRS, MEAN.replace("FORM", "{'mean': total / len(values), 'n': len(values)}"), FLOATS),
    "maximum as its own combiner": job(AMOUNTS, (most := each_group("out(key, max(map(int, values)))")), combiner=most),
    "random salt, merged later": Job(
        [
            step(each_sale("out(f'{product}#{random.randrange(3)}', amount)", "import random"), SUM),
            step(each_line("key, n = line.split(); out(key.split('#')[0], n)"), SUM),
        ]
    ),
    "share of a side output's total": Job(
        [
            step(each_sale("out('all', amount)"), SUM, side_output="total.txt"),
            step(
                AMOUNTS,
                each_group(
                    "out(key, sum(map(int, values)) / total)", "total = int(open('total.txt').read().split()[1])"
                ),
            ),
        ]
    ),
    "total sent to every reducer": job(
        each_sale(
            "out(zlib.crc32(product.encode()) % R, product, amount)\nfor r in range(R): out(r, '*', amount)",
            "import zlib\nR = int(os.environ['mapreduce_job_reduces'])",
        ),
        each_group(
            "if key[1] == '*': total = sum(int(row[2]) for row in rows)\n"
            "else: out(key[1], sum(int(row[2]) for row in rows) / total)",
            key="row[:2]",
        ),
        key_fields=2,
        partition="-k1,1",
    ),
    "a total sorted before its shares": job(
        each_sale("out('all', amount, date)\nout('each', amount, date)"),
        each_line(
            "tag, n, date, _ = line.split('\\t')\nif tag == 'all': total += int(n)\nelse: out(date, int(n) / total)",
            "total = 0",
        ),
        key_fields=3,
        reducers=1,
    ),
    "shell commands": job("cut -d, -f3", "uniq -c"),
    "awk": job(
        """awk -F, '{ print $3 "\\t" $4 }'""", """awk '{ n[$1] += $2 } END { for (k in n) print k "\\t" n[k] }'"""
    ),
    "aggregate": job(each_sale("out('LongValueSum:' + product, amount)"), "aggregate"),
    "counters and debugging lines": job(
        each_sale("out(product, amount)\nprint('reporter:counter:a,b,1', os.getpid(), file=sys.stderr)"), SUM
    ),
    "a hash seed of its own": job(
        PRODUCTS,
        each_group("out(key, sum(map(hash, values)))"),
        properties='{ "mapreduce.reduce.env" = "PYTHONHASHSEED=7" }',
    ),
    "comma as the separator": job(
        each_sale("print(product, amount, sep=',')"), SUM, properties='{ "stream.map.output.field.separator" = "," }'
    ),
    "packed output": job(AMOUNTS, SUM, properties='{ "mapreduce.output.fileoutputformat.compress" = true }'),
    "many files, one of them empty": job(AMOUNTS, SUM, {"a": SALES, "b": "", "c": SALES.replace("\n", "\r\n").strip()}),
    "no input at all": job(AMOUNTS, SUM, ""),
    "mrjob with sorted values": Job(
        [
            mrjob("""
            SORT_VALUES = True
            def mapper(self, _, line): yield line.split(",")[2], line.split(",")[0]
            def reducer(self, product, dates): yield product, next(dates)
            """)
        ]
    ),
}


@pytest.mark.parametrize("name", [job_case(*entry) for entry in JOBS.items()])
def test_a_right_job_passes(name, tmp_path):
    report = JOBS[name].check(tmp_path)
    assert lessons(report) == []
    assert report.passed
    assert any(check.status == "passed" for check in report.checks)
