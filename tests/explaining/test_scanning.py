"""Arrow and plain Python must find and count the same keys, and so give the same page."""

import random
from collections import Counter, defaultdict
from itertools import accumulate, groupby

import pytest
from support.explained import draw, make_job, page_data

from mrlab.engines.local import shuffle
from mrlab.engines.local.bulk.arrow import ArrowSorter
from mrlab.explaining import excerpts, key_counts, scanning
from mrlab.explaining.scanning.arrow import ArrowIndex, ArrowTally
from mrlab.explaining.scanning.plain import PlainIndex, PlainTally
from mrlab.explaining.scanning.protocols import WHOLE_LINES
from mrlab.streaming_rules.keys import KeyRules, parse_key_fields
from mrlab.streaming_rules.lines import LineFormat, join_pairs

FORMS = [LineFormat(), LineFormat(b"\t", 2), LineFormat(b"::", 2), WHOLE_LINES]


def random_lines(form, count=400):
    chance, separator = random.Random(3), form.separator.strip(b"\n") or b"\t"
    fields = [b"", b"a", b"ab", b"10", b"9", b"\xff", b"\xe4\xbd\xa0"]
    return b"".join(separator.join(chance.choices(fields, k=chance.randint(1, 3))) + b"\n" for _ in range(count))


def assert_holds(index, pairs):
    wanted = {key for key, _ in pairs[::7]} | {b"absent"}
    found = defaultdict(list)
    for key, positions in index.find(wanted):
        found[key] += positions
    assert found == {key: [at for at, pair in enumerate(pairs) if pair[0] == key] for key in wanted - {b"absent"}}
    assert [index.value(at) for at in range(len(index))] == [value for _, value in pairs]
    groups = [(key, list(group)) for key, group in groupby(pairs, lambda pair: pair[0])]
    assert [index.group_key(group) for group in range(index.group_count)] == [key for key, _ in groups]
    assert index.find_groups(wanted) == [number for number, (key, _) in enumerate(groups) if key in wanted]
    assert list(index.key_lengths()) == [len(key) for key, _ in groups]
    return groups


@pytest.mark.parametrize("form", FORMS)
def test_an_index_of_lines(form):
    block = random_lines(form)
    for index in ArrowIndex.of_lines(block, form), PlainIndex(form.pairs(block)):
        assert_holds(index, form.pairs(block))
        assert list(index.find({b"absent"})) == []


@pytest.mark.parametrize("separator", [b"\t", b"-->"])
def test_an_index_of_merged_records(separator):
    sorter = ArrowSorter(KeyRules(map_output=LineFormat(), reducers=1), b"\t")
    runs = [list(run) for count in (300, 200) for _, run in sorter.sort_lines(random_lines(LineFormat(), count))]
    (batch,) = sorter.merge(runs, as_blocks=False)
    for index in ArrowIndex.of_batch(batch), PlainIndex(batch.pairs()):
        groups = assert_holds(index, batch.pairs())
        sizes = (len(join_pairs(pairs, separator)) for _, pairs in groups)
        assert list(index.group_offsets(separator, 5)) == list(accumulate(sizes, initial=5))
        assert dict(index.tally().heaviest(99)) == {key: len(pairs) for key, pairs in groups}


@pytest.mark.parametrize("kind", [PlainTally, ArrowTally])
def test_tallies_add_up_and_split_without_loss(kind):
    form = LineFormat(b"\t", 2)
    blocks = [random_lines(form, count) for count in (50, 400)]
    counts = Counter(key for block in blocks for key, _ in form.pairs(block))
    shares = [
        kind.summed(each) for each in zip(*(kind.of_lines(block, form).split(3) for block in blocks), strict=True)
    ]
    assert sorted(item for share in shares for item in share.heaviest(999)) == sorted(counts.items())
    total = kind.summed(shares)
    assert set(total.heaviest(12)) == set(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:12])
    assert (b"\xff" in total, b"absent" in total) == (True, False)
    rules = KeyRules(map_output=form, reducers=1, sort_fields=parse_key_fields("-k2,2nr"))
    assert total.starting_with(b"\xff\t1").first(rules) == b"\xff\t10"
    assert total.starting_with(b"absent").first(rules) is None
    assert kind.summed([]).heaviest(3) == []


SECONDARY_SORT = 'key_fields = 2\npartition = "-k1,1"\nsort = "-k1,1 -k2,2nr"'
COPY = "import sys\nsys.stdout.writelines(sys.stdin)"


@pytest.mark.parametrize("settings", ["", 'combiner = "cat"', SECONDARY_SORT], ids=["plain", "combiner", "secondary"])
def test_a_page_does_not_depend_on_how_its_records_are_scanned(tmp_path, monkeypatch, settings):
    chance = random.Random(5)
    # A key's records are all alike, since their order may differ from run to run.
    seconds = 9 if settings == SECONDARY_SORT else 1
    keys = (f"k{int(chance.paretovariate(0.4))}\t{chance.randrange(seconds)}" for _ in range(9000))
    text = "".join(f"{key}\t{'v' * 90}\n" for key in keys)
    job = make_job(tmp_path / "job", f'[[step]]\nmapper = "copy_.py"\nreducer = "copy_.py"\n{settings}', copy_=COPY)
    # The engine then sorts in bulk, and a heavy key's records span several batches.
    monkeypatch.setattr(shuffle, "EXACT_RECORDS", 10)
    monkeypatch.setattr(shuffle, "RUN_BYTES", 100_000)
    monkeypatch.setattr(excerpts, "_BLOCK", 100_000)
    monkeypatch.setattr(key_counts, "_BYTES_IN_MEMORY", 10_000)

    def page(least_bytes_for_arrow):
        monkeypatch.setattr(scanning, "_LEAST_BYTES_FOR_ARROW", least_bytes_for_arrow)
        (step,) = page_data(draw(tmp_path, job, text, reducers=2, follow=["k7", "absent"]))
        for lane in step["mappers"] + step["reducers"]:
            del lane["started"], lane["ended"]
        return step

    step = page(0)
    assert step == page(10**9)
    assert step["distinct_keys"] == len({*text.splitlines()})
    counts = Counter(line.partition("\t")[0] for line in text.splitlines())
    heaviest = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:10]
    suffix = "\t8" if settings == SECONDARY_SORT else ""
    assert [(step["keys"][heavy["key"]]["text"], heavy["records"]) for heavy in step["heaviest"]] == [
        (key + suffix, records) for key, records in heaviest
    ]
    assert [step["keys"][key]["text"] for key in step["asked"]] == [f"k7{suffix}"]
