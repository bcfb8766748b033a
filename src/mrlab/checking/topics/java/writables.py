"""Finds a Writable whose `readFields` does not read back what its `write` wrote."""

from collections.abc import Iterable
from typing import ClassVar

from mrlab.checking.experiment import Experiments
from mrlab.checking.planning import StepUnderTest
from mrlab.checking.report import Row, Run
from mrlab.checking.topic import Cause, Fault
from mrlab.checking.topics.java.base import RemarkTopic, in_words, remarks_of, simple_name
from mrlab.checking.trial import Evidence, Trial

_PROBLEMS = {
    "differs": "`readFields` puts other values into the fields than `write` took from them.",
    "unread": "`write` wrote {bytes_written} bytes, and `readFields` read only {bytes_read} of them.",
    "fails": "`readFields` fails on the {bytes_written} bytes that `write` wrote.",
}

ROUND_TRIP = Fault(
    "write-read-disagree",
    "`write` and `readFields` disagree",
    "A record reaches the reducer as the bytes that `write` ({write}) made of it, with no names or types. "
    "In {owner}, {problem}",
    "Read each field that `write` writes, in the same order and with the matching method: `readInt` for `writeInt`, "
    "`readUTF` for `writeUTF`. Create a field that is itself a Writable in the constructor.",
)
STALE_FIELDS = Fault(
    ROUND_TRIP.name,
    "`readFields` keeps a part of the record before",
    "Hadoop reads all records into one {owner}. A new one reads this record rightly, and one that has read others "
    "before does not.",
    "Set every field in `readFields`, and clear a list or a map before you add to it.",
)


class Writables(RemarkTopic):
    name = "writables"
    title = "write and readFields agree"
    no_trials = "the job has none of its own"
    changes: ClassVar = {"round_trip": ""}
    faults = (ROUND_TRIP, STALE_FIELDS)
    renames_after_shrinking = True
    remark_kind = "round-trip"
    probe_name = "round_trip"

    def trials(self, subject: StepUnderTest) -> Iterable[Trial]:
        run = subject.run
        classes = {name for job in run.hadoop_jobs if job.reducers for name in (job.key_class, job.value_class)}
        if remarks_of(run, self.remark_kind) or any(not name.startswith("org.apache.hadoop.io.") for name in classes):
            yield self.probe(subject, self.probe_name)

    def cause(self, experiments: Experiments, evidence: Evidence) -> Cause:
        remark = remarks_of(evidence.changed[0], self.remark_kind)[0]
        owner, problem = simple_name(remark.place.class_name), remark.facts["problem"]
        if problem == "stale":
            return Cause(evidence, STALE_FIELDS.with_facts(owner=owner), None, remark.place)
        words = _PROBLEMS[problem].format(**remark.facts)
        fault = ROUND_TRIP.with_facts(owner=owner, write=in_words(remark.other_place), problem=words)
        return Cause(evidence, fault, None, remark.place)

    def explains(self, experiments: Experiments, own: Cause, other: Evidence) -> bool:
        """Every trial's reducers have read spoilt records."""
        return other.step == own.evidence.step and not other.is_one_run

    def sides(self, evidence: Evidence) -> list[Run]:
        facts = remarks_of(evidence.changed[0], self.remark_kind)[0].facts
        written = Run(label="written", rows=[Row(text=facts["written"], differs=True)], row_count=1, differing_count=1)
        if facts["problem"] == "fails":
            return [written, Run(label="read back", failed=facts["read"])]
        return [
            written,
            Run(label="read back", rows=[Row(text=facts["read"], differs=True)], row_count=1, differing_count=1),
        ]
