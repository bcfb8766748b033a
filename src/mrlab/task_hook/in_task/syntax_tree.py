"""Finds the code that a call was running in its script's syntax tree, and reads small parts of that tree."""

import ast
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import FrameType
    from typing import Any

    from .watch import Call


def path_to(tree: ast.AST, call: "Call") -> "list[ast.AST]":
    """Returns the nodes from the module down to the code that was running.

    That code is an expression from Python 3.11 on, which records columns, and a whole statement before it.
    """
    frame, line, instruction = call
    first, last, start, end = _position(frame, instruction)
    paths = list(_paths(tree, []))
    if start is not None and end is not None:
        around = [
            path
            for path in paths
            if hasattr(path[-1], "end_col_offset")
            and (path[-1].lineno, path[-1].col_offset) <= (first, start)
            and (last, end) <= (path[-1].end_lineno, path[-1].end_col_offset)
        ]
        if around:
            path = max(around, key=len)
            # Python blames a failed unpacking on its targets, and the values come from the statement around them.
            while isinstance(path[-1], (ast.Tuple, ast.List)) and isinstance(path[-1].ctx, ast.Store):
                path = path[:-1]
            return path[:-1] if isinstance(path[-1], ast.comprehension) else path
    statements = [path for path in paths if isinstance(path[-1], ast.stmt) and path[-1].lineno <= line]
    return max(statements, key=lambda path: (path[-1].lineno, len(path)))


def _position(frame: "FrameType", instruction: int) -> "tuple[Any, ...]":
    positions: "Iterable[tuple[Any, ...]]" = getattr(frame.f_code, "co_positions", tuple)()
    return next(islice(positions, instruction // 2, None), (None, None, None, None))


def _paths(node: ast.AST, above: "list[Any]") -> "Iterator[list[Any]]":
    path = [*above, node]
    yield path
    for child in ast.iter_child_nodes(node):
        yield from _paths(child, path)


def divisors(node: ast.AST) -> "Iterator[ast.AST]":
    for inner in ast.walk(node):
        if isinstance(inner, (ast.BinOp, ast.AugAssign)) and isinstance(inner.op, (ast.Div, ast.FloorDiv)):
            yield inner.right if isinstance(inner, ast.BinOp) else inner.value
        elif isinstance(inner, ast.BinOp) and isinstance(inner.op, ast.Mod) and inner is node:
            yield inner.right


def constant_indexes(node: ast.AST) -> "list[int]":
    indexes = [constant(index_of(inner)) for inner in ast.walk(node) if isinstance(inner, ast.Subscript)]
    return [index for index in indexes if isinstance(index, int)]


def index_of(lookup: ast.Subscript) -> "Any":
    """Before Python 3.9, a node of its own is wrapped around the index."""
    return vars(lookup.slice)["value"] if type(lookup.slice).__name__ == "Index" else lookup.slice


def constant(node: ast.AST) -> "Any":
    """Before Python 3.8, each type of constant has a node type of its own."""
    field = {"Constant": "value", "Str": "s", "Bytes": "s", "Num": "n"}.get(type(node).__name__)
    return getattr(node, field) if field else None


def bound_names(target: "ast.AST | None") -> "set[str]":
    nodes = ast.walk(target) if target else []
    variables = (node for node in nodes if isinstance(node, (ast.Name, ast.Attribute)))
    return {variable(node) for node in variables if isinstance(node.ctx, ast.Store)}


def variable(node: "ast.Name | ast.Attribute") -> str:
    """Returns a name such as `line` or `self.fields`."""
    return node.id if isinstance(node, ast.Name) else f"{name_of(node.value)}.{node.attr}"


def name_of(node: ast.AST) -> str:
    return str(getattr(node, "attr", getattr(node, "id", "")))


def called(node: ast.AST) -> "set[str]":
    return {name_of(inner.func) for inner in ast.walk(node) if isinstance(inner, ast.Call)}


def tests_for_blank(test: ast.AST) -> bool:
    """True for `if line:`, `if not line.strip():` and `if __name__ == "__main__":`, which skip no real line."""
    if isinstance(test, ast.UnaryOp):
        return tests_for_blank(test.operand)
    if isinstance(test, ast.Call):
        return name_of(test.func) in ("strip", "rstrip")
    if isinstance(test, ast.Compare):
        return name_of(test.left) == "__name__"
    return name_of(test) in ("line", "row", "l")
