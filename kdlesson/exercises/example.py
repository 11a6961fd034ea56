"""The failing example of a report, and the source code that reproduces it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.cases import list_case_points
from kdlesson.exercises.exercise import Case, Exercise, Function, Trial, get_cached_tree
from kdlesson.exercises.search_exercise import SearchExercise
from kdlesson.exercises.tree_exercise import TreeExercise
from kdlesson.exercises.values import format_literal
from kdlesson.geometry import Point
from kdlesson.tree import KDTree

IMPORTS_BY_CALL = {
    "np.array(": "import numpy as np",
    "KDTree(": "from kdlesson import KDTree",
    "Node(": "from kdlesson import Node",
    "outline(": "from kdlesson.exercises.trees import outline",
    "replay(": "from kdlesson.exercises import replay",
}


@dataclass
class Example:
    """After a call with each of `earlier`, `function(*args)` reproduces the fault."""

    points: list[Point]
    args: tuple[Any, ...]
    earlier: list[tuple[Any, ...]]
    code: str  # makes those calls in a cell
    replay_code: str  # opens the replay; "" if the trial has none


def create_example(attempt: Attempt, trial: Trial, earlier: Sequence[Case]) -> Example:
    exercise, case = attempt.exercise, trial.case
    name = getattr(attempt.function, "__name__", "")
    name = name if name.isidentifier() else exercise.name
    is_tree = isinstance(exercise, TreeExercise)
    replay_code = ""
    if not earlier and (is_tree or isinstance(exercise, SearchExercise) and trial.reads):
        args = [format_argument(case, parameter) for parameter in exercise.parameters]
        args += [f'exercise="{exercise.name}"'] * is_tree
        replay_code = prepend_imports([f"replay({name}, {', '.join(args)})"])
    node_points = [node.point for node in walk(case.get("root"))]
    return Example(
        node_points or list(case.get("points", list_case_points(case))),
        exercise.create_arguments(case),
        list(map(exercise.create_arguments, earlier)),
        rename_shadowed(format_reproduction(exercise, name, trial, earlier), attempt.function),
        rename_shadowed(replay_code, attempt.function),
    )


def rename_shadowed(code: str, function: Function) -> str:
    """Qualify the classes in `code` whose names `function`'s module uses for something else."""
    for cls in KDTree, Node:
        if getattr(function, "__globals__", {}).get(name := cls.__name__, cls) is not cls:
            code = code.replace(f"from kdlesson import {name}", "import kdlesson")
            code = re.sub(rf"\b{name}\(", f"kdlesson.{name}(", code)
    return code


def format_reproduction(
    exercise: Exercise, function_name: str, trial: Trial, earlier: Sequence[Case]
) -> str:
    """Return code that calls `function_name` on the cases `earlier`, then on that of `trial`."""
    # The result does not show a mutation, so the mutable arguments are named and printed.
    fault_kind = trial.fault and trial.fault.kind
    printed = [
        name
        for name in exercise.parameters
        if fault_kind == "changes-input" and isinstance(trial.case.get(name), list | np.ndarray)
    ]
    variables = [name for name in exercise.parameters if name == "root"] + printed
    lines = []
    for case in [*earlier, trial.case]:
        sources = {name: format_argument(case, name) for name in exercise.parameters}
        lines += [f"{name} = {sources[name]}" for name in variables]
        args = (name if name in variables else source for name, source in sources.items())
        lines.append(f"{function_name}({', '.join(args)})")
    if printed:
        lines.append(f"print({', '.join(printed)})")
    elif isinstance(trial.outcome.value, Node) and fault_kind != "nodes":  # a tree, not a point
        lines[-1] = f"print(outline({lines[-1]}))"  # the repr of a Node omits its subtrees
    return prepend_imports(lines)


def prepend_imports(lines: list[str]) -> str:
    imports = [line for call, line in IMPORTS_BY_CALL.items() if call in "".join(lines)]
    return "\n".join(imports + lines)


def format_argument(case: Case, name: str) -> str:
    if name == "root" and case.get("is_unbalanced"):
        return format_literal(get_cached_tree(case))
    if name == "root" and "root" not in case:
        return f"KDTree({format_literal(case['points'])}).root" if case["points"] else "None"
    return format_literal(case[name])
