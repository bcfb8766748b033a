"""What each kind of finding teaches, in a learner's words."""

from typing import NamedTuple


class Lesson(NamedTuple):
    title: str
    explanation: str
    fix: str


_SPLITS = "Hadoop cuts a file into splits wherever it likes, and starts a new mapper for each."
_WHOLE_FILES = "To keep each file whole, set mapreduce.input.fileinputformat.split.minsize above its size."
_VALUES = "Hadoop sorts the keys, and hands over each key's values in any order."
_COMBINER = "Hadoop may run a combiner never, once or many times, on any share of a key's values."
_ONE_REDUCER = "state `reducers = 1` for this step in job.toml (mrjob: mapreduce.job.reduces in the step's jobconf)"
_SAME_FORM = (
    "Make the mapper and the combiner write the same form, and have the combiner and the reducer read that form."
)

LESSONS = {
    "first-line-lost": Lesson(
        "Each mapper loses the first line of its split",
        f"{_SPLITS} Only one split begins with the file's first line, so a mapper that skips a heading by its "
        "position drops a line of data from every other split.",
        "Tell the heading by what it says, or drop it before the job with `--skip-lines 1`.",
    ),
    "mapper-state": Lesson(
        "The result depends on which lines share a mapper",
        f"{_SPLITS} What a mapper remembers from line to line (a counter, a flag, the lines it has seen, a total or "
        "a best-so-far) starts afresh in each split, and what it writes once is written once for each split.",
        "Make each line's output depend on that line alone, and leave to the reducer what needs several lines. "
        f"A mapper may gather partial results if the reducer can merge them. {_WHOLE_FILES}",
    ),
    "mapper-needs-start": Lesson(
        "A mapper crashes when it starts in the middle of a file",
        f"{_SPLITS} A mapper sees nothing of the lines outside its split: not the heading, and not the rest of a "
        "record of several lines.",
        f"Make each line readable on its own, with the column names in the script. {_WHOLE_FILES}",
    ),
    "part-order": Lesson(
        "Without a reducer, the rows come in the order of the map tasks",
        f"{_SPLITS} Each writes a part file of its own, and the longest split gets the first.",
        "Put what the rows are to be ordered by into the key, and let one reducer write them.",
    ),
    "group-split": Lesson(
        "Records that belong together go to different reducers",
        "Hadoop chooses a reducer by the whole key. This reducer takes several keys for one group, which works "
        "while one reducer gets them all. With more, each sees only a piece of the group.",
        "Make the key just what the reducer groups by, or give the group a field of its own and partition on it: "
        '`key_fields = 2` and `partition = "-k1,1"` in job.toml.',
    ),
    "whole-line-key": Lesson(
        "The mapper writes no separator, so the whole line is the key",
        "Hadoop takes the text before the first tab for the key. With no tab, the value is a part of the key, and "
        "lines that begin alike go to different reducers. In a pipe, `sort` puts them side by side all the same.",
        'Write a tab between key and value: `print(key, value, sep="\\t")`.',
    ),
    "per-reducer": Lesson(
        "Each reducer works out its own total, rank or top N",
        "A reducer gets only some of the keys. Whatever it works out across keys (a grand total, a top N, a rank, "
        "a heading, a comparison with the key before) holds for its own share alone, and is written once for each.",
        f"Give the records that must meet the same key, or {_ONE_REDUCER}, or add a step that merges the shares.",
    ),
    "order-per-reducer": Lesson(
        "With several reducers, the result is no longer in order",
        "Each reducer's part file is sorted, but keys go to reducers by their hash, so the files one after the other "
        "are not.",
        f"Either {_ONE_REDUCER}, or give each reducer a range of keys, as the bundled sort-buckets does.",
    ),
    "value-order": Lesson(
        "The reducer expects a key's values in a certain order",
        f"{_VALUES} In a pipe, `sort` orders the whole line, values too. So one side of a join need not come first, "
        "equal values need not be neighbours, and the first, the last and the winner of a tie are a matter of luck.",
        "Gather a key's values before you use them, and break ties by a rule. Or move what must be sorted into the "
        'key: `key_fields = 2` and `partition = "-k1,1"` in job.toml (mrjob: `SORT_VALUES = True`).',
    ),
    "list-order": Lesson(
        "A list is written in the order that its values arrive",
        f"{_VALUES} The rows hold the same items each time, but not in the same order.",
        "Sort the list in the reducer before you write it.",
    ),
    "tie-order": Lesson(
        "Rows that sort as equal come in any order",
        f"{_VALUES} This job's order is a part of its result, and nothing decides between these rows.",
        "Break the tie: put the rest of the row into the key with `key_fields`, and name it last in `sort`.",
    ),
    "sort-field": Lesson(
        "The sort names a field that the key does not have",
        "Hadoop sorts keys, never values, and the key is only the first field unless the step says otherwise. "
        "The field that it is asked to sort by is missing, so it decides nothing.",
        "Set `key_fields` in job.toml to the last field that `sort` names, and `partition` to the fields of a group.",
    ),
    "combiner-partial": Lesson(
        "The combiner is wrong on a share of the values",
        f"{_COMBINER} An average of averages is not the average, and the same goes for a median, a count of "
        "distinct values, and a filter that needs the total.",
        "Have the combiner write what can be merged later, such as a sum and a count. Divide and filter in the "
        "reducer alone. If there is no such form, leave the combiner out.",
    ),
    "combiner-changes": Lesson(
        "The result changes when the combiner runs",
        f"{_COMBINER} So the reducer must make the same of its output as of the lines that it stands for. It does "
        "not if it counts lines where it should add values, or if the combiner converts the values.",
        f"{_SAME_FORM} Convert in the mapper or in the reducer alone.",
    ),
    "combiner-twice": Lesson(
        "The combiner goes wrong on its own output",
        f"{_COMBINER} On large input it is run again on what it wrote before, so it must read that form, and add up "
        "the values where it now may count the lines.",
        _SAME_FORM,
    ),
    "combiner-format": Lesson(
        "The reducer cannot read what the combiner writes",
        f"{_COMBINER} So the reducer gets the mapper's lines and the combiner's, mixed.",
        _SAME_FORM,
    ),
    "combiner-crash": Lesson(
        "The combiner cannot read what the mapper writes",
        "A pipe test leaves the combiner out. Hadoop gives it the mapper's lines, sorted by key.",
        _SAME_FORM,
    ),
    "combiner-required": Lesson(
        "The job works only if the combiner runs",
        f"{_COMBINER} When it does not run, the reducer gets the mapper's own lines.",
        _SAME_FORM,
    ),
    "combiner-key": Lesson(
        "The combiner changes the key",
        "Hadoop neither sorts nor partitions again after a combiner. A changed key stays in the old key's place, "
        "and with the old key's reducer.",
        "Write each key as it was read, and change keys in the mapper. For a key of several fields, also set "
        "stream.num.reduce.output.key.fields to their number.",
    ),
    "idle-reducer": Lesson(
        "The reducer crashes when it gets no input",
        "Hadoop starts every reducer, even one that no key was sent to, and one crash fails the whole job.",
        "Write the last group only if there was one, as in `if current is not None:`, and divide only by a count "
        "that is not 0.",
    ),
    "empty-split": Lesson(
        "The mapper goes wrong when it gets no input",
        "Hadoop starts a mapper for an empty file, and for a split in which no line begins. What that mapper writes "
        "goes into the result, and its crash fails the whole job.",
        "Expect no line at all, and write a total or a best-so-far only if there was one.",
    ),
    "hash": Lesson(
        "The result depends on Python's hash() or on the order of a set",
        "Every Python process hashes strings differently, so hash() and the order of a set change from task to task "
        "and from run to run.",
        "Write sorted(the_set) for the set, and zlib.crc32(text.encode()) for hash(text).",
    ),
    "random": Lesson(
        "The same run twice gives two results",
        "Something in the job is random, or reads the clock. Hadoop runs a task again when it fails or is slow, and "
        "trusts it to write the same.",
        "Derive what should look random from the record itself, as with zlib.crc32(line.encode()), and pass a time "
        "as an argument.",
    ),
    "last-group": Lesson(
        "The last group is never written",
        "The script writes a group when the next key begins. No key follows the last, so each task loses one group.",
        "After the loop, write the group in hand once more: `if current is not None:`.",
    ),
    "defaults": Lesson(
        "The result under Hadoop's defaults is not that of the pipe test",
        "No single change shows this, but together they do: two mappers for a file, the combiner, the job's own "
        "number of reducers, and values in Hadoop's order.",
        "`mrlab explain` draws this run: follow the key of a row that differs.",
    ),
    "hang": Lesson(
        "The job hangs",
        "A task did not end in time, and was stopped.",
        "Look for an endless loop, or a wait for input that never comes. If the job is only slow, raise --timeout.",
    ),
    "no-separator": Lesson(
        "The mapper writes lines with no separator, so the whole line is the key",
        "Hadoop takes the text before the first tab for the key. These lines have no value, and two that begin alike "
        "may go to different reducers. That is right only if the line is meant to be the key.",
        'Write a tab between key and value: `print(key, value, sep="\\t")`. Print debugging lines to sys.stderr.',
    ),
    "no-output": Lesson(
        "The job writes nothing",
        "An empty result is the same under all conditions, so this check says little.",
        "Check the job on input that gives some rows.",
    ),
    "wrong-answer": Lesson(
        "The result is not the expected one",
        "The job ran on the whole input, under Hadoop's defaults.",
        "Start from the first row that differs. `mrlab explain` shows its way through the job.",
    ),
}
