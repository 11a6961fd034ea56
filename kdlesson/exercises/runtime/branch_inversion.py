"""Runs a learner function with its branch decisions logged, and optionally one of them inverted.

During a run, each learner function executes rewritten code, in which `if gap < best:` becomes
`if hook.decide_branch(7, hook.log_operand(7, "gap", gap) < hook.log_operand(7, "best", best)):`.
"""

import ast
import gc
import inspect
import linecache
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from operator import attrgetter
from types import CodeType, FunctionType
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from kdlesson.build import Node
from kdlesson.exercises.runtime.instrumented_tree import SLOTS, InstrumentedTree
from kdlesson.exercises.runtime.limits import CallResult, run_with_limits
from kdlesson.exercises.runtime.recording import Snapshot, take_display_snapshot

HOOK_NAME = "__kdlesson_hook__"  # the builtin through which rewritten code reaches its BranchRun


class Condition(NamedTuple):
    """The test of an `if`, `while` or comprehension, or a comparison anywhere else."""

    line_number: int
    text: str  # its source lines, joined
    parent: ast.AST  # the node that tests it, or the comparison itself


class Decision(NamedTuple):
    """One evaluation of a condition."""

    condition: Condition
    outcome: bool
    operands: dict[str, Any]  # by source text


class InvertedBranch(NamedTuple):
    """A decision that was inverted, and the state of the call before it."""

    decision: Decision
    snapshot: Snapshot
    read_nodes: list[Node]


class BranchRun:
    """One call of rewritten code, on a copy of `root`. Decision `inverted_index` is inverted."""

    result: CallResult
    has_caught_exception = False  # a decision was made during an `except` clause

    def __init__(
        self, root: Node | None, conditions: list[Condition], inverted_index: int | None
    ) -> None:
        self.tree = InstrumentedTree(root)
        self.conditions, self.inverted_index = conditions, inverted_index
        self.decisions: list[Decision] = []
        self.inverted_branch: InvertedBranch | None = None
        self.operands: dict[int, dict[str, Any]] = defaultdict(dict)  # by condition index

    def log_operand[T](self, index: int, text: str, value: T) -> T:
        # A mutable operand may have changed by the time it is quoted.
        if isinstance(value, Node):
            self.operands[index][text] = Node(SLOTS["point"].__get__(value), value.axis)
        elif isinstance(value, int | float | np.generic | tuple | list | None):
            self.operands[index][text] = value[:] if isinstance(value, list) else value
        return value

    def decide_branch(self, index: int, value: object) -> bool:
        is_inverted = len(self.decisions) == self.inverted_index
        decision = Decision(self.conditions[index], bool(value), self.operands.pop(index, {}))
        self.decisions.append(decision)
        self.has_caught_exception |= sys.exception() is not None
        if is_inverted:
            self.inverted_branch = InvertedBranch(
                decision, take_display_snapshot(self.tree), self.tree.list_visited_nodes()
            )
        return decision.outcome != is_inverted

    def decide_comparison(self, index: int, value: object) -> object:
        return self.decide_branch(index, value) if isinstance(value, bool | np.bool_) else value


def create_hook_call(method: Callable[..., object], *args: Any) -> ast.expr:
    """Create the call of a `BranchRun` method. All `args` are constants but the last, a node."""
    *constants, expression = args
    hook = ast.Attribute(ast.Name(HOOK_NAME), method.__name__)
    call = ast.Call(hook, [*map(ast.Constant, constants), expression])
    return ast.copy_location(call, expression)


class ConditionRewriter(ast.NodeTransformer):
    """Wraps each condition in hook calls, and appends it to `conditions`."""

    def __init__(self, lines: list[str], conditions: list[Condition]) -> None:
        self.lines, self.conditions = lines, conditions
        self.parents: dict[ast.AST, ast.AST] = {}  # of the tests that are not yet rewritten

    def visit(self, node: Any) -> Any:
        if node in self.parents or isinstance(node, ast.Compare):
            return self.rewrite_condition(node, self.parents.pop(node, node))
        if isinstance(node, ast.If | ast.While | ast.IfExp) and not isinstance(
            node.test, ast.Constant
        ):
            self.parents[node.test] = node
        elif isinstance(node, ast.comprehension):
            self.parents |= dict.fromkeys(node.ifs, node)
        return self.generic_visit(node)

    def rewrite_condition(self, test: ast.expr, parent: ast.AST) -> ast.expr:
        text = " ".join(line.strip() for line in self.lines[test.lineno - 1 : test.end_lineno])
        index = len(self.conditions)
        self.conditions.append(Condition(test.lineno, text, parent))
        method = BranchRun.decide_comparison if parent is test else BranchRun.decide_branch
        return create_hook_call(method, index, self.rewrite_test(test, index))

    def rewrite_test(self, test: ast.expr, index: int) -> ast.expr:
        match test:
            case ast.BoolOp():
                test.values = [self.rewrite_test(value, index) for value in test.values]
            case ast.UnaryOp(op=ast.Not()):
                test.operand = self.rewrite_test(test.operand, index)
            case ast.Compare():
                test.left, *test.comparators = (
                    self.rewrite_operand(side, index) for side in (test.left, *test.comparators)
                )
            case ast.Call():
                return self.visit(test)
            case _:
                return self.rewrite_operand(test, index)
        return test

    def rewrite_operand(self, operand: ast.expr, index: int) -> ast.expr:
        if isinstance(getattr(operand, "operand", operand), ast.Constant):  # such as 1 or -1
            return operand
        return create_hook_call(
            BranchRun.log_operand, index, ast.unparse(operand), self.visit(operand)
        )


# The attributes of a code object that rewriting preserves.
get_code_key = attrgetter("co_filename", "co_firstlineno", "co_qualname", "co_freevars")


def iter_nested_code(code: CodeType) -> Iterator[CodeType]:
    for nested in filter(inspect.iscode, code.co_consts):
        yield nested
        yield from iter_nested_code(nested)


class InstrumentedFunction:
    """`function`, with those of its `code_objects` rewritten whose source is available."""

    def __init__(self, function: Callable[..., Any], code_objects: list[CodeType]) -> None:
        self.function = function
        self.conditions: list[Condition] = []
        rewritten = defaultdict(list)
        for filename in sorted({code.co_filename for code in code_objects}):
            lines = linecache.getlines(filename)
            with suppress(SyntaxError):  # a cell may contain IPython syntax
                module = ConditionRewriter(lines, self.conditions).visit(ast.parse("".join(lines)))
                compiled = compile(ast.fix_missing_locations(module), filename, "exec")
                for code in iter_nested_code(compiled):
                    rewritten[get_code_key(code)].append(code)
        self.replacements = {
            referrer: matches[0]
            for referrer in gc.get_referrers(*code_objects)
            if isinstance(referrer, FunctionType)
            and len(matches := rewritten[get_code_key(referrer.__code__)]) == 1
        }

    def run_call(
        self,
        root: Node | None,
        create_arguments: Callable[[Node | None], Sequence[Any]],
        max_lines: int,
        inverted_index: int | None = None,
    ) -> BranchRun:
        """Call the function on `create_arguments(instrumented copy of root)`."""
        run = BranchRun(root, self.conditions, inverted_index)
        with patch(f"builtins.{HOOK_NAME}", run, create=True), ExitStack() as stack:
            for function, code in self.replacements.items():
                stack.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = code
            run.result = run_with_limits(self.function, create_arguments(run.tree.root), max_lines)
        return run
