"""Prints a line of JSON for each script in a list: what it imports, and what it does when run.

The scripts are only parsed. None of their code is run.
"""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
INPUT = {"stdin", "input", "raw_input", "fileinput"}


def opens_descriptor_0(call: ast.Call) -> bool:
    """Whether a call reads standard input by its number, as open(0) and os.read(0, size) do."""
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    return name in ("open", "read") and any(getattr(it, "value", 1) == 0 for it in call.args[:1])


def names_in(node: ast.AST) -> Iterator[str]:
    """The names that running a statement may use. A function that it defines is not run."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    elif isinstance(node, ast.Attribute):
        yield node.attr
    elif isinstance(node, ast.Call) and opens_descriptor_0(node):
        yield "stdin"
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, FUNCTIONS):
            yield from names_in(child)


def acts(statement: ast.AST) -> bool:
    """Whether a statement does more than import or define something."""
    if isinstance(statement, (*FUNCTIONS, *IMPORTS, *ASSIGNMENTS, ast.ClassDef, ast.Pass)):
        return False
    if isinstance(statement, ast.Expr):
        return not isinstance(statement.value, ast.Constant)
    if isinstance(statement, (ast.If, ast.Try, ast.ExceptHandler)):
        parts = ast.iter_child_nodes(statement)
        return any(acts(part) for part in parts if not isinstance(part, ast.expr))
    return True


class Script:
    def __init__(self, path: str) -> None:
        self.imports: set[str] = set()
        self.definitions: dict[str, set[str]] = {}
        self.top_level: set[str] = set()
        try:
            with open(path, "rb") as file:
                self.read(ast.parse(file.read()))
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            # A broken script may be the bot, and running it will show its error.
            self.acts = True

    def read(self, module: ast.Module) -> None:
        self.acts = any(acts(statement) for statement in module.body)
        for node in ast.walk(module):
            if isinstance(node, IMPORTS):
                for name in [getattr(node, "module", None) or ""] + [it.name for it in node.names]:
                    self.imports.update(name.split("."))
            elif isinstance(node, FUNCTIONS):
                self.definitions.setdefault(node.name, set()).update(names_in(node))
            elif isinstance(node, ast.ClassDef):
                self.definitions.setdefault(node.name, set()).add("__init__")
        for statement in module.body:
            if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Attribute):
                # An alias, as in `read = sys.stdin.readline`, reads nothing until it is called.
                for target in statement.targets:
                    self.definitions[getattr(target, "id", "")] = set(names_in(statement))
            elif not isinstance(statement, FUNCTIONS):
                self.top_level.update(names_in(statement))

    def reads_input(self, elsewhere: dict[str, set[str]]) -> bool:
        """Follows calls by name, from the top level. The script's own definition comes first."""
        seen, names = set(self.top_level), list(self.top_level)
        while names:
            name = names.pop()
            if name in INPUT:
                return True
            used = self.definitions.get(name, elsewhere.get(name, set())) - seen
            seen |= used
            names.extend(used)
        return False


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        scripts = [Script(path) for path in json.load(file)]
    everywhere: dict[str, set[str]] = {}
    for script in scripts:
        for name, used in script.definitions.items():
            everywhere.setdefault(name, set()).update(used)
    for script in scripts:
        reads_input = script.acts and script.reads_input(everywhere)
        imports = sorted(script.imports)
        print(json.dumps({"imports": imports, "acts": script.acts, "reads_input": reads_input}))


main()
