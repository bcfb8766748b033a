"""How much of a step a page holds. Counts are exact at every level."""

from dataclasses import dataclass

# Stands where text was cut out. No decoded record can hold it: undecodable bytes become U+DC80 to U+DCFF.
CUT = "\udfff"
_TAIL = 8


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


@dataclass(frozen=True, kw_only=True)
class Detail:
    # Mappers, and reducers, that are told apart. The last lane holds all the rest.
    lanes: int
    # The keys that can be followed.
    keys: int
    # In each box: the records kept for each of those keys, and the first records.
    per_key: int
    head: int
    # Characters of one text.
    width: int
    counters: int

    def clip(self, text: str | bytes, around: int = 0) -> str:
        """Keeps the part at `around`, and the end, where a stray space would be."""
        text = decode(text) if isinstance(text, bytes) else text
        if len(text) <= self.width:
            return text
        start = around - self.width // 4 if around > self.width // 2 else 0
        rest = text[start:]
        if len(rest) > self.width:
            rest = rest[: self.width - _TAIL] + CUT + rest[-_TAIL:]
        return CUT * bool(start) + rest


# A step is drawn whole if no stage has more records than this.
WHOLE_RECORDS = 1500
WHOLE = Detail(lanes=48, keys=2 * WHOLE_RECORDS, per_key=WHOLE_RECORDS, head=WHOLE_RECORDS, width=1000, counters=200)
# From the richest. A step gets the first that fits its share of the page.
SAMPLES = (
    Detail(lanes=48, keys=120, per_key=3, head=12, width=240, counters=200),
    Detail(lanes=24, keys=60, per_key=2, head=6, width=120, counters=200),
    Detail(lanes=8, keys=24, per_key=1, head=4, width=60, counters=60),
    Detail(lanes=2, keys=2, per_key=1, head=1, width=24, counters=12),
)
