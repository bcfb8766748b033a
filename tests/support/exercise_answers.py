"""Answers that learners might give, as changes to the exercises' solutions. They are model-labelled."""

import shutil
from dataclasses import dataclass
from textwrap import dedent


@dataclass(frozen=True)
class Answer:
    exercise: str
    name: str
    # This is the first criterion that it fails, or None for a right answer.
    fails: str | None
    # By a file's name, these are its whole text, or pairs of a text in it and the replacement.
    changes: dict
    language: str = "streaming"

    def write(self, assignment, folder):
        shutil.copytree(assignment.solutions[self.language], folder)
        for name, change in self.changes.items():
            path = folder / name
            text = dedent(change) if isinstance(change, str) else path.read_text("utf-8")
            for old, new in () if isinstance(change, str) else change:
                assert old in text, f"{name} no longer has {old!r}"
                text = text.replace(old, new)
            path.write_bytes(text.encode())
        return folder


def edit(exercise, name, fails, file, *texts):
    """Makes an answer that changes one file. The texts are old and new ones in turn."""
    language = "java" if file.endswith(".java") else "mrjob" if file == "job.py" else "streaming"
    return Answer(exercise, name, fails, {file: list(zip(texts[::2], texts[1::2], strict=True))}, language)


PAIRS = {
    "job.toml": """
        [[step]]
        mapper = "mapper.py"
        reducer = "reducer.py"
        key_fields = 2
        partition = "-k1,1"
        """,
    "mapper.py": """
        import sys
        from collections import Counter
        from itertools import permutations
        counts = Counter()
        for line in sys.stdin:
            for item, other in permutations(set(line.strip().split(",")), 2):
                counts.update([(item, other), (item, "*")])
        for (item, other), count in counts.items():
            print(item, other, count, sep="\\t")
        """,
    "reducer.py": """
        import sys
        from itertools import groupby
        total = 1
        for (item, other), group in groupby(map(str.split, sys.stdin), key=lambda row: row[:2]):
            count = sum(int(row[2]) for row in group)
            if other == "*":
                total = count
            else:
                print(item, other, count, round(count / total, 4), sep="\\t")
        """,
}
ONE_STEP = '[[step]]\nmapper = "mapper.py"\nreducer = "reducer.py"\n'
BY_DAY = [('print(line.rstrip("\\n"))', 'print(*line.split(), sep="\\t")')]
COUNTED_DOCUMENTS = """
    import sys
    from collections import Counter
    from itertools import groupby
    for word, group in groupby(map(str.split, sys.stdin), key=lambda row: row[0]):
        counts = Counter()
        for _, document, count in group:
            counts[int(document)] += int(count)
        print(word, ",".join(f"{document}:{count}" for document, count in sorted(counts.items())), sep="\\t")
    """
ONE_KEY = "import sys\nfor line in sys.stdin: print('all', line.strip(), sep='\\t')"
DIJKSTRA = """
    import heapq, sys
    roads, distances, queue = {}, {}, [(0, "home")]
    for line in sys.stdin:
        start, end, length = line.split()[1].split(",")
        roads.setdefault(start, []).append((end, int(length)))
    while queue:
        distance, place = heapq.heappop(queue)
        if place not in distances:
            distances[place] = distance
            print(place, distance, sep="\\t")
            for end, length in roads.get(place, []):
                heapq.heappush(queue, (distance + length, end))
    """

# CI marks these. Each exercise has one.
TYPICAL = [
    edit("filter", "keeps-the-shuffle", "shuffle", "job.toml", "reducers = 0", ""),
    edit("dedup", "set-of-all-lines", "memory", "reducer.py", ", _ in groupby(", " in set("),
    edit("sums", "skips-the-first-line", "splits", "mapper.py", "sys.stdin:", "list(sys.stdin)[1:]:"),
    edit("mean", "mean-of-means", "combiner", "combiner.py", "key, total, count,", "key, round(total / count), 1,"),
    Answer("top-n", "five-for-each-reducer", "reducers", {"job.toml": ONE_STEP}),
    edit("rank", "sorts-as-text", "values", "job.toml", 'sort = "-k1,1n"', ""),
    Answer("join", "expects-the-customer-first", "value-order", {"job.toml": ONE_STEP}),
    Answer("grandparents", "two-steps", "steps", {"job.toml": ONE_STEP + '[[step]]\nreducer = "cat"\n'}),
    edit("inverted-index", "no-partitioner", "reducers", "job.toml", 'partition = "-k1,1"', ""),
    Answer("pairs-stripes", "no-combiner", "shuffle", {"job.toml": ONE_STEP}),
    edit("tf-idf", "logarithm-to-base-10", "values", "score_reducer.py", "math.log(", "math.log10("),
    edit(
        "shortest-paths",
        "keeps-the-first-distance",
        "values",
        "nearest_reducer.py",
        "offer < distance",
        "offer < distance == math.inf",
    ),
    edit("mean", "whole-number-division", "values", "job.py", "total / count", "total // count"),
    edit(
        "mean",
        "mean-of-means",
        "combiner",
        "Mean.java",
        'totals.sum + "\\t" + totals.count',
        'totals.sum / totals.count + "\\t1"',
    ),
]

WRONG = [
    edit("filter", "searches-the-line", "values", "mapper.py", "500 <= int(status) <= 599", '",5" in line'),
    edit("filter", "leaves-out-599", "values", "mapper.py", "<= 599", "< 599"),
    edit("filter", "leaves-out-500", "values", "job.py", "500 <=", "500 <"),
    edit("filter", "keeps-the-shuffle", "shuffle", "Filter.java", "job.setNumReduceTasks(0);", ""),
    Answer(
        "dedup",
        "expects-sorted-users",
        "value-order",
        {"mapper.py": BY_DAY, "reducer.py": [("print(visit)", "print(*visit.split())")]},
    ),
    edit("dedup", "ignores-case", "values", "job.py", "yield line,", "yield line.lower(),"),
    edit("dedup", "has-no-reducer", "values", "Dedup.java", "job.setReducerClass(OnceReducer.class);", ""),
    edit("sums", "no-combiner", "shuffle", "job.toml", 'combiner = "reducer.py"', ""),
    edit("sums", "no-combiner", "shuffle", "job.py", "def combiner", "def unused"),
    edit("sums", "overflows", "values", "Sums.java", "long revenue = 0", "int revenue = 0"),
    edit("mean", "one-decimal", "values", "reducer.py", ":.2f", ":.1f"),
    edit("mean", "counts-rows", "combiner", "reducer.py", "count += int(row[2])", "count += 1"),
    Answer("top-n", "one-reducer-does-it-all", "reducers", {"job.toml": ONE_STEP + "reducers = 1"}),
    edit("top-n", "lowest-first", "order", "reducer.py", "entry[0])):", "entry[0]))[::-1]:"),
    edit("top-n", "sorts-all-songs", "memory", "reducer.py", "TOP, totals", "TOP, list(totals)"),
    Answer(
        "top-n",
        "five-for-each-mapper",
        "splits",
        {
            "mapper.py": """
        import sys
        from collections import Counter
        totals = Counter()
        for song, plays in (line.split(",") for line in sys.stdin):
            totals[song] += int(plays)
        for song, total in sorted(totals.items(), key=lambda entry: (-entry[1], entry[0]))[:5]:
            print(song, total, sep="\\t")
        """
        },
    ),
    edit("top-n", "breaks-ties-backwards", "values", "job.py", "nsmallest", "nlargest", "-entry[1]", "entry[1]"),
    edit("top-n", "loses-ties", "values", "TopSongs.java", "song.compareTo(other.song)", "0"),
    edit("rank", "ranks-for-each-reducer", "reducers", "job.toml", "reducers = 1", ""),
    edit(
        "rank",
        "sorts-in-memory",
        "memory",
        "reducer.py",
        "groupby(int(line) for line in sys.stdin)",
        "groupby(sorted(map(int, sys.stdin)))",
    ),
    edit("rank", "no-offset", "values", "job.py", " + LIMIT", ""),
    edit("rank", "ranks-for-each-reducer", "reducers", "Rank.java", "job.setNumReduceTasks(1);", ""),
    edit("join", "keeps-the-orders", "memory", "reducer.py", "in group:", "in sorted(group):"),
    edit(
        "join",
        "keeps-the-last-name",
        "values",
        "reducer.py",
        "    name = None\n",
        "",
        "rows = (",
        "name = None\nrows = (",
    ),
    edit("join", "expects-the-customer-first", "value-order", "job.py", "SORT_VALUES = True", ""),
    edit("join", "no-partitioner", "reducers", "Join.java", "job.setPartitionerClass(IdPartitioner.class);", ""),
    edit(
        "join",
        "keeps-the-orders",
        "memory",
        "Join.java",
        "String name = null;",
        "String name = null; java.util.List<String> kept = new java.util.ArrayList<>();",
        "String[] order =",
        "kept.add(row.toString()); String[] order =",
    ),
    edit("grandparents", "one-parent", "values", "reducer.py", 'relatives["parent"]', 'relatives["parent"][:1]'),
    edit("grandparents", "one-child", "values", "job.py", 'relatives["child"]', 'relatives["child"][:1]'),
    edit("grandparents", "one-parent", "values", "Grandparents.java", "parents.add(", "parents.clear(); parents.add("),
    edit("inverted-index", "sorts-documents-as-text", "values", "job.toml", "-k2,2n", "-k2,2"),
    edit("inverted-index", "keeps-all-records", "memory", "reducer.py", "groupby(group,", "groupby(list(group),"),
    Answer("pairs-stripes", "pairs-with-no-partitioner", "reducers", PAIRS | {"job.toml": ONE_STEP + "key_fields = 2"}),
    edit("pairs-stripes", "counts-repeats", "values", "mapper.py", "sorted(set(", "sorted(list("),
    Answer(
        "tf-idf",
        "counts-documents-in-each-reducer",
        "reducers",
        {
            "score_reducer.py": [
                (
                    'documents = int(Path("count.txt").read_text())',
                    "lines = list(sys.stdin)\ndocuments = len({line.split()[1] for line in lines})",
                ),
                ("in sys.stdin", "in lines"),
            ]
        },
    ),
    edit("tf-idf", "counts-one-split", "splits", "count_reducer.py", "sum(", "max("),
    edit("shortest-paths", "too-few-rounds", "values", "job.toml", "repeat = 30", "repeat = 7"),
    Answer(
        "shortest-paths",
        "whole-map-in-one-reducer",
        "memory",
        {"job.toml": '[[step]]\nmapper = "one_key.py"\nreducer = "all.py"', "one_key.py": ONE_KEY, "all.py": DIJKSTRA},
    ),
]

# These take another way than the solution does, and the statement allows it.
RIGHT = [
    Answer("dedup", "with-a-combiner", None, {"job.toml": ONE_STEP + 'combiner = "reducer.py"'}),
    Answer(
        "sums",
        "adds-up-in-the-mapper",
        None,
        {
            "job.toml": ONE_STEP,
            "mapper.py": """
        import sys
        totals = {}
        for product, quantity, price in (line.split(",") for line in sys.stdin if not line.startswith("product,")):
            units, revenue = totals.get(product, (0, 0))
            totals[product] = units + int(quantity), revenue + int(quantity) * int(price)
        for product, numbers in totals.items():
            print(product, *numbers, sep="\\t")
        """,
        },
    ),
    Answer(
        "mean",
        "dictionary-and-round",
        None,
        {
            "job.toml": ONE_STEP,
            "reducer.py": """
        import sys
        numbers = {}
        for key, number, _ in map(str.split, sys.stdin):
            numbers.setdefault(key, []).append(float(number))
        for key in sorted(numbers, reverse=True):
            print(key, round(sum(numbers[key]) / len(numbers[key]), 2), sep="\\t")
        """,
        },
    ),
    Answer(
        "join",
        "named-inputs",
        None,
        {
            "job.toml": """
            [input]
            customers = ["sample/customers.csv"]
            orders = ["sample/orders.csv"]
            [[step]]
            name = "tagged-customers"
            reads = ["customers"]
            mapper = "mapper.py"
            reducers = 0
            [[step]]
            name = "tagged-orders"
            reads = ["orders"]
            mapper = "mapper.py"
            reducers = 0
            [[step]]
            reads = ["tagged-customers", "tagged-orders"]
            reducer = "reducer.py"
            key_fields = 2
            partition = "-k1,1"
            """
        },
    ),
    Answer("inverted-index", "counter-for-each-word", None, {"job.toml": ONE_STEP, "reducer.py": COUNTED_DOCUMENTS}),
    Answer("pairs-stripes", "pairs", None, PAIRS),
    edit(
        "tf-idf",
        "difference-of-logarithms",
        None,
        "score_reducer.py",
        "documents / len(postings)",
        "documents) - math.log(len(postings)",
        ":.4f",
        "",
    ),
    edit("shortest-paths", "fixed-rounds", None, "job.toml", 'until_zero = "Paths.Improved"', "", "= 30", "= 8"),
]
