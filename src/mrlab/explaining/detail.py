"""Limits how much of a step a page holds. Counts are exact at every level of detail."""

from dataclasses import dataclass

# This marks where text was cut out. No decoded record holds it, since undecodable bytes become U+DC80 to U+DCFF.
CUT = "\udfff"
_TAIL = 8


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


@dataclass(frozen=True, kw_only=True)
class Detail:
    # This many mappers, and this many reducers, are drawn apart. The last lane holds all the rest.
    lanes: int
    # These are the keys that can be followed.
    keys: int
    # Each excerpt keeps `per_key` records for each of those keys, and its first `head` records.
    per_key: int
    head: int
    # A text is shortened to this many characters.
    width: int
    counters: int

    def clip(self, text: str | bytes) -> str:
        """Shortens a text. It keeps the start, and also the end, where a stray space would be."""
        text = decode(text) if isinstance(text, bytes) else text
        return text if len(text) <= self.width else text[: self.width - _TAIL] + CUT + text[-_TAIL:]

    def clip_start(self, text: str) -> str:
        """Shortens a log, whose end matters most."""
        return text if len(text) <= self.width else CUT + text[-self.width :]


# A step is drawn whole if no stage has more records than this.
WHOLE_RECORDS = 1500
WHOLE = Detail(lanes=48, keys=2 * WHOLE_RECORDS, per_key=WHOLE_RECORDS, head=WHOLE_RECORDS, width=1000, counters=200)
# The most detailed level comes first. A step gets the first that fits its share of the page.
SAMPLES = (
    Detail(lanes=48, keys=120, per_key=3, head=12, width=240, counters=200),
    Detail(lanes=24, keys=60, per_key=2, head=6, width=120, counters=200),
    Detail(lanes=8, keys=24, per_key=1, head=4, width=60, counters=60),
    Detail(lanes=2, keys=2, per_key=1, head=1, width=24, counters=12),
)
