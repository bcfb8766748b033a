"""Reads Java's stack traces."""

import re
from dataclasses import dataclass, field

_THROWN = re.compile(
    r'(?:Exception in thread "[^"]*" |Caused by: |Error: )?'
    r"(?P<name>(?:[\w$]+\.)*[\w$]+)(?:: (?P<message>.*))?"
)
_FRAME = re.compile(r"\s+at (?:[^(]*/)?(?P<owner>[^(]+)\.(?P<method>[^.(]+)\((?P<file>[^:)]*)(?::(?P<line>\d+))?\)")
_FRAMEWORK = re.compile(r"(?:javax?|jdk|sun|com\.sun|com\.google|mrlab|org\.apache(?!\.hadoop\.examples))\.")


@dataclass(frozen=True)
class Frame:
    # This is the class's full name, as in com.shop.Totals$Split.
    owner: str
    method: str
    file: str
    line: int | None

    @property
    def call(self) -> str:
        return f"{self.owner}.{self.method}"

    @property
    def is_framework(self) -> bool:
        return bool(_FRAMEWORK.match(self.owner))


@dataclass
class Thrown:
    name: str
    message: str = ""
    # The innermost call comes first.
    frames: list[Frame] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return simple_name(self.name)

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind


def simple_name(name: str) -> str:
    return re.split(r"[.$/]", name)[-1]


def frames_in(text: str) -> list[Frame]:
    found = filter(None, map(_FRAME.match, text.splitlines()))
    return [Frame(each["owner"], each["method"], each["file"], int(each["line"] or 0) or None) for each in found]


def exceptions_in(text: str) -> list[Thrown]:
    """Returns the last exception that was printed, followed by its causes. A driver may print other lines around it."""
    chain: list[Thrown] = []
    heading: list[str] = []
    for line in text.splitlines():
        if line.startswith(("\t\t", "\tSuppressed: ", "\tCaused by: ")):
            continue
        if not (_FRAME.match(line) or re.match(r"\s+\.\.\. \d+ more", line)):
            heading.append(line)
            continue
        # A message may run over several lines, so the exception's name need not be on the last line before its calls.
        if found := _named_exception(heading):
            earlier = chain if found[0].startswith("Caused by: ") else []
            chain = [*earlier, Thrown(found["name"], found["message"] or "")]
        heading = []
        if chain:
            chain[-1].frames += frames_in(line)
    return chain


def _named_exception(lines: list[str]) -> re.Match[str] | None:
    found = [each for line in lines if (each := _THROWN.fullmatch(line.rstrip("\r")))]
    named = [each for each in found if re.search(r"\w(Exception|Error|Throwable)$", each["name"])]
    return next(reversed(named or found), None)
