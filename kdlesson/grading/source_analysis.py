"""Static analysis of the functions, checks and mutations in a cell's source."""

import ast
import re

from kdlesson.exercises.cell_analysis import parse_cell

CHECK_CALL = re.compile(r"^[^#\n]*\bcheck\(", re.M)
MUTATING_CALL = re.compile(r"\.(add|append|extend|fit|insert|remove|sort|update)\(|inplace=True")


def find_function_names(source: str) -> list[str]:
    """Return the global names that `source` binds with `def` or `class`."""
    return [s.get_name() for s in parse_cell(source)[1].get_symbols() if s.is_namespace()]


def dump_function_bodies(source: str) -> set[str]:
    """Return each function's body as an AST dump, which ignores comments and docstrings."""
    return {
        "".join(map(ast.dump, node.body[bool(ast.get_docstring(node)) :]))
        for node in ast.walk(parse_cell(source)[0])
        if isinstance(node, ast.FunctionDef)
    }


def find_mutated_names(source: str) -> set[str]:
    """Return the names that `source` changes in place, as `df["b"] = 1` and `model.fit()` do."""
    targets = [
        ast.unparse(node)
        for node in ast.walk(parse_cell(source)[0])
        if isinstance(getattr(node, "ctx", None), ast.Store)
        or (isinstance(node, ast.Expr) and MUTATING_CALL.search(ast.unparse(node)))
    ]
    return {match[1] for target in targets if (match := re.match(r"(\w+)[.[]", target))}
