"""The `Exercise` base class and the records of its hooks. docs/checker.md documents the hooks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from numbers import Complex
from random import Random
from typing import Any, NamedTuple

from kdlesson.build import Node, build
from kdlesson.exercises.cases import Case, get_case_size, simplify_case
from kdlesson.exercises.runtime.instrumented_tree import InstrumentedTree, PointAccess, copy_root
from kdlesson.exercises.runtime.limits import CallResult
from kdlesson.exercises.values import format_literal, format_value, is_equivalent, require_type
from kdlesson.geometry import Point
lazy from kdlesson.exercises.attempt import Attempt
lazy from kdlesson.figures.picture import Picture

type Function = Callable[..., Any]
type FailurePredicate = Callable[[Attempt, Trial], bool]


class Fault(NamedTuple):
    """The error in one call: an identifier, a sentence, and the points that a figure highlights."""

    kind: str
    text: str
    points: tuple[Point, ...] = ()


@dataclass
class Trial:
    """One judged call. The fields from `root` on are set only if its tree was instrumented."""

    case: Case
    outcome: CallResult
    fault: Fault | None
    root: Node | None = None
    reads: list[Node] = field(default_factory=list)
    entered: set[Node | None] = field(default_factory=set)  # nodes whose children were accessed
    accesses: list[PointAccess] = field(default_factory=list)


class Narrowing(NamedTuple):
    """A restriction of the input, under which an incorrect function may still be correct."""

    name: str
    description: str  # completes "Its results are right ..."
    narrow: Callable[[Case], Case]  # returns its argument itself if that meets the restriction


class Diagnosis(NamedTuple):
    """The result of analyzing a failing trial."""

    cause: str = ""  # what the function's failures have in common
    remark: str = ""  # where this trial failed
    evidence: str = ""  # the learner's source line, with its operands' values
    lost_at: str | None = None
    line: str | None = None
    traits: tuple[str, ...] = ()  # keys of the tables in `diagnosis.traits`
    call: str = ""  # the call that went wrong, which is reported even if a mistake matches
    detail: str = ""  # further evidence, for a failure that matches no mistake
    trace: str = ""  # a listing of the lines that ran in and around that call


@dataclass(frozen=True)
class Mistake:
    """A known bug. Without `like` or `fits`, it matches a Fault whose `kind` equals `name`."""

    name: str  # "" for a mistake that is explained but has no identifier
    explanation: str
    hint: str = ""
    section: str = ""  # such as 'lesson 03, "The pruning rule"'
    like: Sequence[Function] = ()  # mutants, one of which must agree on every probe
    fits: FailurePredicate | None = None
    wastes: Callable[[list[Trial]], bool] | None = None  # a predicate on the work cases' trials
    of_a_test: str = ""  # replaces `explanation` if the report has a `line`, which fills {test}


KEEPS_STATE = Mistake(
    "keeps-state",
    "State survives from one call to the next, so a result depends on the calls before it. Every "
    "call must start with nothing found.",
    "A global variable is made once, and so is a default argument such as `found=[]`: when the "
    "`def` runs, not at each call.",
)


class Exercise:
    """Subclass this in `catalog/NAME.py`, and end that file with `EXERCISE = YourClass()`."""

    name: str
    parameters: tuple[str, ...]
    returns: str  # completes "It should return ..."
    solution: Any = None  # staticmethod(function), if the exercise has a solution to show
    mistakes: Sequence[Mistake] = ()
    narrowings: Sequence[Narrowing] = ()
    may_edit = False  # whether the function may mutate its arguments
    may_return_none = False
    allowance: float = 8  # the largest ratio of visits to `needed`, if no mistake matches
    saving = ""  # the advice for exceeding `allowance`, if no mistake matches

    def cases(self, rng: Random) -> Iterable[Case]:
        """Yield the worked examples, then small edge cases, then larger cases."""
        raise NotImplementedError

    def probes(self, rng: Random) -> Iterable[Case]:
        """Yield the cases on which a function is compared with mutants."""
        return self.all_cases

    def work_cases(self, rng: Random) -> Iterable[Case]:
        """Yield large cases without ties, on which node visits are counted."""
        return ()

    @cached_property
    def all_cases(self) -> list[Case]:
        return list(self.cases(Random(1)))

    @cached_property
    def all_probes(self) -> list[Case]:
        return list(self.probes(Random(2)))

    @cached_property
    def cases_by_complexity(self) -> list[Case]:
        return sorted(self.all_cases, key=self.get_complexity_key)

    def create_arguments(self, case: Case, root: Node | None = None) -> tuple[Any, ...]:
        """Return copies of the arguments in `case`, with `root` as the tree if it is given."""
        return tuple(
            (root or copy_root(get_cached_tree(case))) if name == "root" else deepcopy(case[name])
            for name in self.parameters
        )

    def expected(self, case: Case) -> Any:
        """Return the correct result for `case`."""
        return self.solution(*self.create_arguments(case))

    def judge(self, case: Case, result: Any) -> Fault | None:
        """Return the fault in `result`, if any. An exception is reported as a malformed result."""
        expected = self.expected(case)
        if is_equivalent(result, expected):
            return None
        if isinstance(expected, float):
            require_type(result, Complex)
        if format_value(result) == format_value(expected):
            return Fault(
                "rounded",
                f"It returned {format_literal(result)}, but the answer is "
                f"{format_literal(expected)}. That is close: is something rounded?",
            )
        return Fault(
            "wrong",
            f"It returned {format_value(result)}, but the answer is {format_value(expected)}.",
        )

    def agree(self, a: Any, b: Any) -> bool:
        """Return whether a mutant's result `a` and the learner's result `b` are equivalent."""
        return is_equivalent(a, b)

    def needed(self, case: Case) -> int:
        """Return the number of nodes that an efficient solution visits on `case`."""
        return len(self.list_needed_nodes(case))

    def list_needed_nodes(self, case: Case) -> list[Node]:
        return self.list_visits(self.solution, case)

    def list_visits(self, function: Function, case: Case) -> list[Node]:
        """Return the nodes that `function` visits on `case`. It runs without limits."""
        tree = InstrumentedTree(get_cached_tree(case))
        function(*self.create_arguments(case, tree.root))
        return tree.list_visited_nodes()

    def lines(self, case: Case) -> int:
        """Return the line limit of one call. It allows a quadratic sort at every node."""
        point_count = len(case.get("points", ()))
        return 50_000 + 250 * point_count * min(point_count, 40)

    def valid(self, case: Case) -> bool:
        """Return whether a shrunk `case` still meets the exercise's preconditions."""
        return "points" not in case or case.get("k", 1) <= len(case["points"])

    def simpler(self, case: Case) -> Iterator[Case]:
        """Yield the candidates to which `case` may shrink."""
        return simplify_case(case)

    def get_complexity_key(self, case: Case) -> Any:
        """Return a sort key. Shrinking starts from the failing case with the smallest key."""
        return get_case_size(case)

    def select_first_failure(self, attempt: Attempt, first: Trial) -> Trial:
        """Return the failure to match with a mistake, given the `first` in order of the cases."""
        return first

    def get_failure_signature(self, trial: Trial) -> object:
        """Return what shrinking must preserve of the failing `trial`, besides its fault's kind."""
        return None

    def get_trees(self, trial: Trial) -> dict[str, Any]:
        """Return the trees that a report of `trial` lists, by caption."""
        return {"The tree": get_cached_tree(trial.case)} if "root" in self.parameters else {}

    def diagnose_trial(self, attempt: Attempt, trial: Trial) -> Diagnosis:
        """Analyze the recorded, failing `trial`."""
        return Diagnosis(remark=self.remark(trial))

    def remark(self, trial: Trial) -> str:
        """Return a sentence to append to the report of the failing `trial`."""
        return ""

    def afterword(self, attempt: Attempt) -> str:
        """Return a sentence to append to the report of a passing `attempt`."""
        return ""

    def picture(self, trial: Trial) -> Picture | None:
        """Draw the failing `trial`, or return None."""
        return None


def get_cached_tree(case: Case) -> Node | None:
    """Return the tree of `case`. All checks share it, so never pass it to a learner's function."""
    if "root" in case:
        return case["root"]
    return build_cached_tree(tuple(map(tuple, case["points"])), case.get("is_unbalanced", False))


@lru_cache(maxsize=2048)
def build_cached_tree(points: tuple[Point, ...], is_unbalanced: bool) -> Node | None:
    return (build_unbalanced if is_unbalanced else build)([tuple(map(float, p)) for p in points])


def build_unbalanced(points: Sequence[Point], depth: int = 0) -> Node | None:
    """Split at the first of `points`, not at the median, so that a node may have any one child."""
    if not points:
        return None
    point, axis = points[0], depth % len(points[0])
    left = build_unbalanced([p for p in points[1:] if p[axis] < point[axis]], depth + 1)
    right = build_unbalanced([p for p in points[1:] if p[axis] >= point[axis]], depth + 1)
    return Node(point, axis, left, right)


def random_points(rng: Random, n: int, d: int, side: float = 10, grid: bool = False) -> list[Any]:
    """Return `n` points in [0, side]^d: integers if `grid`, otherwise of six significant digits."""
    if grid:
        return [tuple(rng.randint(0, int(side)) for _ in range(d)) for _ in range(n)]
    return [tuple(float(f"{rng.uniform(0, side):.6g}") for _ in range(d)) for _ in range(n)]
