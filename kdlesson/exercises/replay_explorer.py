"""`replay`: the widget that steps through a call of a learner function."""

from functools import partial
from typing import Any

from ipywidgets import Widget

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import accepts_argument_count
from kdlesson.exercises.catalog import find_exercise, list_exercise_names
from kdlesson.exercises.catalog.k_nearest import EXERCISE as K_NEAREST
from kdlesson.exercises.catalog.nearest import EXERCISE as NEAREST
from kdlesson.exercises.exercise import Case, Exercise, Function
from kdlesson.exercises.replay_steps import create_replay_steps
from kdlesson.exercises.runtime.instrumented_tree import copy_root
from kdlesson.exercises.runtime.limits import isolate_side_effects, run_with_limits
from kdlesson.exercises.runtime.recording import find_points
from kdlesson.exercises.search_exercise import SearchExercise
from kdlesson.exercises.search_picture import VisitsPicture
from kdlesson.exercises.tree_exercise import TreeExercise
from kdlesson.exercises.trees import convert_to_tree
from kdlesson.exercises.values import format_value, is_sequence, to_point
from kdlesson.figures.panels import list_drawable_nodes
from kdlesson.geometry import Point
from kdlesson.tree import KDTree
from kdlesson.validation import as_query, check_k
from kdlesson.widgets.base import StepExplorer
from kdlesson.widgets.controls import (
    compute_axis_ranges,
    create_count_slider,
    create_query_control,
)

MAX_REPLAYED_POINTS = 31  # of a tree exercise, whose recording copies the tree at each line


def replay(
    function: Function, root: Any, query: Any = None, k: Any = 1, *, exercise: str | None = None
) -> ReplayExplorer:
    """Step through `function(root, query)`, or `function(root, query, k)`, on a copy of `root`.

    If `exercise`, or else the function's name, is "build", "insert", "delete", "find_min" or
    "in_box", the arguments after `function` are those of that exercise.
    """
    if not callable(function):
        raise TypeError(f"function must be callable, got {format_value(function)}.")
    node = root.root if isinstance(root, KDTree) else root
    name = exercise or getattr(function, "__name__", "")
    named = find_exercise(name) if exercise or name in list_exercise_names() else NEAREST
    if isinstance(named, TreeExercise):
        return ReplayExplorer(named, function, create_tree_case(named, node, query, k))
    if not isinstance(named, SearchExercise):
        raise ValueError(
            f'The exercise "{name}" has no replay. If the function is a nearest-neighbor search, '
            'pass exercise="nearest".'
        )
    k = check_k(k, len(list_drawable_nodes(node)))
    root_copy = copy_root(node)
    for copy in walk(root_copy):
        copy.point = to_point(copy.point)
    point = as_query(query, len(node.point), getattr(root, "columns", ()))
    takes_k = k > 1 or is_k_nearest(function, root_copy, point)
    search = K_NEAREST if takes_k else NEAREST
    if not accepts_argument_count(function, len(search.parameters)):
        raise TypeError(f"function must accept the arguments ({', '.join(search.parameters)}).")
    case = search.create_case([copy.point for copy in walk(root_copy)], point, k)
    return ReplayExplorer(search, function, case | {"root": root_copy})


def create_tree_case(exercise: Exercise, subject: Any, *args: Any) -> Case:
    """Validate the arguments of a tree exercise. `subject` is its root, or its points."""
    if "root" in exercise.parameters:
        points = [
            to_point(node.point) for node in (list_drawable_nodes(subject) if subject else ())
        ]
        root = convert_to_tree(subject)
        case: Case = {"points": points, "root": root, "root_axis": root.axis if root else 0}
    else:
        case = {"points": list(KDTree(subject).points)}
    if len(case["points"]) > MAX_REPLAYED_POINTS:
        raise ValueError(f"A replay of {exercise.name} takes at most {MAX_REPLAYED_POINTS} points.")
    for name, value in zip(exercise.parameters[1:], args):
        d = len((case["points"] or [value])[0])
        if name == "axis" and value not in range(d):
            raise ValueError(f"axis must be from 0 to {d - 1}, not {value!r}.")
        case[name] = value if name == "axis" else as_query(value, d)
    return case


def is_k_nearest(function: Function, root: Node, query: Point) -> bool:
    """Return whether `function` takes K. An optional third parameter is K if a list is returned."""
    if not (accepts_argument_count(function, 2) and accepts_argument_count(function, 3)):
        return accepts_argument_count(function, 3)
    with isolate_side_effects():
        value = run_with_limits(function, (copy_root(root), query), max_lines=1_000_000).value
    return is_sequence(value) and len(value) > 0 and is_sequence(value[0])


class ReplayExplorer(StepExplorer[Any]):
    """Displays the steps of `function` on `case`. Changing a search's query or K calls it again."""

    caption_width = 310  # leaves a readable picture in a window of 1366 × 625

    def __init__(self, exercise: Exercise, function: Function, case: Case) -> None:
        super().__init__()
        self.create_steps = partial(create_replay_steps, exercise, function)
        self.steps = self.create_steps(case)
        if isinstance(exercise, TreeExercise):
            self.picture = exercise.draw_trees(self.steps.trial, stepping=True)
            self.caption_width = 430  # a tree without its plane needs less room
        else:
            self.picture = VisitsPicture(self.steps.analysis, stepping=True)
        self.set_steps(self.steps.last_step + 1, start=0)
        self.jump = self.add_jump(
            "Go to the bug",
            lambda: self.steps.fault_step or (self.step.max if self.steps.trial.fault else None),
        )
        rows = [self.create_search_row(case)] if "query" in case else []
        self.lay_out(*rows, self.stepper)

    def create_search_row(self, case: Case) -> list[Widget]:
        """Create the controls of the query and of K."""
        points, query, k = case["points"], case["query"], case.get("k", 1)
        self.query = create_query_control(query, compute_axis_ranges([*points, query]))
        self.k = create_count_slider("K", k, min(len(points), max(k, 25)))
        self.bind_clicks(self.query.snap_to, self.picture.plane)

        def repeat_search() -> None:
            k = {"k": self.k.value} if "k" in case else {}
            self.steps = self.create_steps(case | {"query": self.query.value} | k)
            self.set_steps(self.steps.last_step + 1)

        controls = [self.query, self.k] if "k" in case else [self.query]
        return self.bind_controls(*controls, action=repeat_search)

    def draw_step(self, index: int) -> tuple[str, str]:
        if isinstance(self.picture, VisitsPicture):
            self.picture.draw_events(self.steps.analysis, index)
        else:
            self.picture.show_current(find_points(self.steps.get_current_tree(index)))
        return self.steps.format_step(index), self.steps.render_step(index)

    def format_summary(self) -> str:
        return self.steps.format_summary()
