"""Finds a map() or a reduce() whose name or parameters keep Hadoop from calling it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mrlab.diagnosis.java.sources import Code, split_at_commas


class Misfit(NamedTuple):
    method: Code
    # This is the method's heading as it must be, such as "map(Object key, Text value, Context context)".
    signature: str


def subclasses(file: Code, base: str) -> Iterator[Code]:
    """Yields the classes that extend Mapper or Reducer."""
    return file.blocks(rf"\bclass\s+\w+\s+extends\s+(?:[\w.]+\.)?{base}\b")


def class_name(declaration: Code) -> str:
    return str(re.findall(r"\bclass\s+(\w+)", declaration.text)[0])


def misfit_in(declaration: Code) -> Misfit | None:
    found = re.match(r"[^{]*?extends\s+(?:[\w.]+\.)?(Mapper|Reducer)\s*(?:<([^{]*)>)?", declaration.text)
    if not found:
        return None
    key, value, *_ = [*split_at_commas(found[2] or ""), "Object", "Object"]
    name = "map" if found[1] == "Mapper" else "reduce"
    wanted = [key, value if name == "map" else f"Iterable<{value}>"]

    def overrides(method: Code) -> bool:
        *pair, context = [re.sub(r"\s", "", kind) for kind, _ in method.parameters] or [""]
        return bool(
            re.match(rf"void +{name}\s*\(", method.text)
            and pair == [kind.replace(" ", "") for kind in wanted]
            and re.fullmatch(rf"(?:[\w.]*{found[1]}(?:<.*>)?\.)?Context", context)
        )

    methods = list(declaration.blocks(r"\bvoid +\w+\s*\([^()]*\)(?=[^;{]*\{)"))
    if any(map(overrides, methods)):
        return None
    meant = (each for each in methods if re.match(rf"(?i)void +{name[:3]}", each.text) or len(each.parameters) == 3)
    signature = f"{name}({wanted[0]} key, {wanted[1]} {'value' if name == 'map' else 'values'}, Context context)"
    return Misfit(method, signature) if (method := next(meant, None)) else None
