"""Traces the code that failed back to where its values came from, using the script's source and its live variables."""

import ast
import re

from .syntax_tree import (
    bound_names,
    called,
    constant,
    constant_indexes,
    divisors,
    index_of,
    name_of,
    path_to,
    tests_for_blank,
    variable,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .watch import Call

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# The types that hand out their items one at a time, as the input is read.
_LAZY_TYPES = {"generator", "_grouper", "reader", "DictReader", "FileInput", "map", "filter", "enumerate", "islice"}
# The calls that read many lines before the loop sees the first.
_READING_AHEAD = {"read", "readlines", "list", "tuple", "sorted", "reversed", "groupby", "read_csv", "read_table"}
_READING_A_LINE = {"readline", "input"}


class DataFlow:
    """What the failing code depends on.

    The trace goes backwards from the failing expression: through the assignments and the loops above it, and from a
    function's parameters to its caller. It ignores what an earlier turn of a loop left behind, such as a total.
    """

    def __init__(self, calls: "list[Call]", error: "BaseException | None", called_per_line: bool) -> None:
        # The values of the variables in the code that failed.
        self.operands: "list[Any]" = []
        # The values that enclosing loops were on and that the failure depends on, outermost first.
        self.items: "list[Any]" = []
        # The failure depends on the line that was read last.
        self.streamed = False
        # The code runs only for some lines, so the earlier lines may never have reached it.
        self.conditional = False
        # The script itself rejected its input, with `raise`, `assert` or an exit.
        self.deliberate = error is None
        # The failure depends on a dictionary's entries, which sum up many lines.
        self.aggregated = False
        self.side_file = ""
        self.separators: "list[str | None]" = []
        # The highest constant index in the code that failed, as in `fields[3]`.
        self.index: "int | None" = None
        # The error comes from state that the script itself builds up or counts with, and not from the line.
        self.own_state = False
        self.still_none = ""
        # The code passes a line's fields as arguments, as in `Rating(*fields)`.
        self.spreads_fields = False
        self.source = ""
        self._error = error
        self._wanted: "set[str]" = set()
        # These variables were set on the way down to the failure. They become items once a loop is found around them.
        self._assigned: "list[str]" = []
        # The loops on the way down go through these variables.
        self._iterated: "set[str]" = set()
        for number, call in enumerate(calls):
            if not self._trace(call, innermost=number == 0):
                break
        else:
            self.streamed = self.streamed or (called_per_line and bool(self.items))

    def _trace(self, call: "Call", innermost: bool) -> bool:
        """Traces one call. Returns True if the failure also depends on what its caller passed."""
        self._frame = frame = call[0]
        with open(frame.f_code.co_filename, "rb") as file:
            source = file.read()
        self.source += source.decode(errors="replace")
        path = path_to(ast.parse(source), call)
        self._wanted, self._assigned = set(), []
        self._start_at(path, innermost)
        if innermost:
            self.own_state = self._fails_on_own_state(path)
        for child, parent in zip(path[::-1], path[-2::-1]):
            self._climb(child, parent)
            if self.streamed or self.side_file:
                return False
            if isinstance(parent, (*_FUNCTIONS, ast.Lambda)):
                parameters = [arg.arg for arg in parent.args.args if arg.arg in self._wanted and arg.arg != "self"]
                self._add_items(parameters)
                return bool(parameters)
        return frame.f_code.co_name in ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")

    def _start_at(self, path: "list[ast.AST]", innermost: bool) -> None:
        node = path[-1]
        if isinstance(node, ast.For):
            self._wanted |= bound_names(node.target)
            # The loop's variables still hold the item before the one that failed.
            self._follow_loop(node.target, node.iter, variables_are_stale=True)
            node = node.iter
        elif isinstance(node, (ast.If, ast.While)):
            node = node.test
        elif isinstance(node, ast.With):
            node = node.items[0].context_expr
        if innermost:
            self.deliberate = self.deliberate or any(isinstance(step, (ast.Raise, ast.Assert)) for step in path)
            self.operands = [
                self._value(name) for name in ast.walk(node) if isinstance(name, (ast.Name, ast.Attribute))
            ]
            self.index = max(constant_indexes(node), default=None)
            self.spreads_fields = any(isinstance(inner, ast.Starred) for inner in ast.walk(node))
            if "load" in called(node):
                self._note_side_file(node)
            if isinstance(self._error, ZeroDivisionError):
                node = next(divisors(node), node)
        self._follow(node, with_keys=innermost and isinstance(self._error, LookupError))
        for inner in ast.walk(node):
            if isinstance(inner, _COMPREHENSIONS):
                self._follow_comprehension(inner)

    def _fails_on_own_state(self, path: "list[ast.AST]") -> bool:
        statement = next(node for node in reversed(path) if isinstance(node, ast.stmt))
        lookups = [node for node in ast.walk(path[-1]) if isinstance(node, ast.Subscript)]
        if isinstance(self._error, KeyError):
            # The script adds the entries of this table itself, and has left one out.
            adds = isinstance(statement, ast.AugAssign) or called(statement) & {"append", "add"}
            tables = [re.escape(name_of(node.value)) for node in lookups]
            return bool(adds) and any(re.search(rf"\b{name}\[.*\] *=[^=]", self.source) for name in tables)
        if isinstance(self._error, IndexError):
            # A number that counts from 1 is used as an index.
            pairs = [(self._value(node.value), index_of(node)) for node in lookups]
            return any(
                isinstance(items, (list, tuple)) and isinstance(index, ast.Name) and self._value(index) == len(items)
                for items, index in pairs
            )
        # A variable that the script sets to None, such as a first maximum, is still None.
        names = [node.id for node in ast.walk(path[-1]) if isinstance(node, ast.Name) and self._value(node) is None]
        reset = [name for name in names if re.search(rf"\b{name}\b[\w, ()]*= *[\w, (]*\bNone\b", self.source)]
        self.still_none = "".join(reset[:1])
        return "NoneType" in str(self._error) and bool(reset)

    def _climb(self, child: ast.AST, parent: ast.AST) -> None:
        """Takes in what ran in `parent` before `child` did."""
        for _, block in ast.iter_fields(parent):
            if isinstance(block, list) and isinstance(child, ast.stmt) and child in block:
                for statement in reversed(block[: block.index(child)]):
                    self._follow_statement(statement)
        if isinstance(parent, (ast.For, ast.While)):
            self._add_items(self._assigned)  # As in `line = lines[i]`.
            self._assigned = []
        if isinstance(parent, (ast.If, ast.IfExp, ast.While)) and child is not parent.test:
            if self.deliberate:
                self._follow(parent.test)
            if isinstance(parent, ast.While):
                self._follow_while(parent)
            elif not tests_for_blank(parent.test):
                self.conditional = True
        elif isinstance(parent, ast.ExceptHandler):
            self.conditional = True
        elif isinstance(parent, ast.For) and child in parent.body:
            self._follow_loop(parent.target, parent.iter)
        elif isinstance(parent, ast.For) and child is parent.iter and self._is_lazy(child):
            self.streamed = True
        elif isinstance(parent, _COMPREHENSIONS):
            self._follow_comprehension(parent)

    def _follow_statement(self, statement: ast.stmt) -> None:
        if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
            return
        for node in reversed(list(ast.walk(statement))):
            if isinstance(node, ast.Assign) and any(bound_names(target) & self._wanted for target in node.targets):
                if node is statement and isinstance(node.targets[0], ast.Name):
                    self._assigned.insert(0, node.targets[0].id)
                # A value that is set under an `if` is another for some lines than for the rest.
                self.conditional = self.conditional or isinstance(statement, ast.If)
                if any(bound_names(target) & self._iterated for target in node.targets):
                    self._note_side_file(node.value)
                self._follow(node.value, reads_count=False)
            elif isinstance(node, ast.ExceptHandler) or (isinstance(node, ast.If) and not tests_for_blank(node.test)):
                skips = any(isinstance(inner, (ast.Continue, ast.Return)) for inner in ast.walk(node))
                self.conditional = self.conditional or (skips and not isinstance(statement, (ast.For, ast.While)))

    def _follow_while(self, loop: ast.While) -> None:
        for node in ast.walk(loop):
            targets = getattr(node, "targets", [getattr(node, "target", None)])
            if type(node).__name__ in ("Assign", "NamedExpr") and called(node) & _READING_A_LINE:
                names = {name for target in targets for name in bound_names(target)} & self._wanted
                if names:
                    self._add_items(names)
                    self._note_side_file(node)
                    self.streamed = not self.side_file

    def _follow_comprehension(self, node: "Any") -> None:
        for loop in reversed(node.generators):
            self.conditional = self.conditional or not all(map(tests_for_blank, loop.ifs))
            self._follow_loop(loop.target, loop.iter)

    def _follow_loop(self, target: ast.AST, iterable: ast.AST, variables_are_stale: bool = False) -> None:
        if "enumerate" in called(iterable) and isinstance(target, ast.Tuple):
            target = target.elts[-1]  # The count says nothing about the line.
        if self.streamed or self.side_file or not bound_names(target) & self._wanted:
            return
        if not variables_are_stale:
            names = [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
            values = [self._lookup(name) for name in names]
            self.items.insert(0, values[0] if len(values) == 1 else values)
        self._note_side_file(iterable)
        self._iterated |= {node.id for node in ast.walk(iterable) if isinstance(node, ast.Name)} - self._wanted
        self.streamed = not self.side_file and self._is_lazy(iterable)
        self.aggregated = self.aggregated or bool(called(iterable) & {"items", "keys", "values"})
        self.aggregated = self.aggregated or isinstance(self._value(iterable), dict)
        self._follow(iterable, reads_count=False)

    def _follow(self, node: ast.AST, with_keys: bool = False, reads_count: bool = True) -> None:
        """Adds the names that the expression's value comes from. `table[key]` comes from the table, not the key."""
        if isinstance(node, (ast.Name, ast.Attribute)):
            self._wanted.add(variable(node))
        elif isinstance(node, ast.Call):
            self._note_separator(node)
            if reads_count and name_of(node.func) == "input":
                self.streamed = True
        children = [node.value] if isinstance(node, ast.Subscript) and not with_keys else ast.iter_child_nodes(node)
        for child in children:
            self._follow(child, with_keys, reads_count)

    def _note_separator(self, call: ast.Call) -> None:
        if name_of(call.func) in ("split", "rsplit") and name_of(getattr(call.func, "value", call)) != "re":
            separator = self._value(call.args[0]) if call.args else None
            separator = separator.decode() if isinstance(separator, bytes) else separator
            if isinstance(separator, str) or not call.args:
                self.separators.append(separator)

    def _note_side_file(self, node: ast.AST) -> None:
        for inner in ast.walk(node):
            value = self._value(inner)
            if isinstance(inner, ast.Call) and name_of(inner.func) == "open" and inner.args:
                name = self._value(inner.args[0])
                self.side_file = name if isinstance(name, str) else "?"
            elif _is_side_file(value):
                self.side_file = str(value.name)
            elif type(value).__name__ in ("reader", "DictReader"):
                self.separators.append(getattr(value, "reader", value).dialect.delimiter)

    def _is_lazy(self, iterable: ast.AST) -> bool:
        """True if the loop gets each line of standard input as it is read."""
        if called(iterable) & _READING_AHEAD:
            return False
        for node in ast.walk(iterable):
            value = self._value(node)
            reads_stdin = "stdin" in getattr(getattr(value, "__code__", None), "co_names", ())
            if _is_file(value) or reads_stdin or type(value).__name__ in _LAZY_TYPES or name_of(node) == "fileinput":
                return True
        return False

    def _add_items(self, names: "Iterable[str]") -> None:
        self.items[:0] = [self._lookup(name) for name in names]

    def _lookup(self, name: str) -> "Any":
        return self._frame.f_locals.get(name, self._frame.f_globals.get(name))

    def _value(self, node: ast.AST) -> "Any":
        """Returns the value of a constant, a variable or a plain attribute, without running any of the user's code."""
        if isinstance(node, ast.Name):
            return self._lookup(node.id)
        if isinstance(node, ast.Attribute):
            return getattr(self._value(node.value), "__dict__", {}).get(node.attr)
        return constant(node)


def _is_file(value: object) -> bool:
    return type(value).__module__ == "_io"


def _is_side_file(value: "Any") -> bool:
    try:
        return _is_file(value) and value.name != "<stdin>"
    except (AttributeError, ValueError):  # It is text in memory, or sys.stdin after detach().
        return False
