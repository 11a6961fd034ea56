"""Base classes and a mistake that several exercises share."""

import inspect
from collections.abc import Iterator
from random import Random
from typing import override

from kdlesson.exercises.exercise import Case, Exercise, Function, Mistake


class LessonExercise(Exercise):
    """An exercise that takes its name and its required parameters from its `solution`."""

    def __init__(self, solution: Function) -> None:
        self.solution = solution
        self.name = solution.__name__
        self.parameters = tuple(
            name
            for name, parameter in inspect.signature(solution).parameters.items()
            if parameter.default is parameter.empty
        )


class FixedCaseExercise(Exercise):
    """An exercise whose cases are already easy to read, so a failing one is not shrunk."""

    @override
    def simpler(self, case: Case) -> Iterator[Case]:
        return iter(())


class NoArgumentExercise(Exercise):
    """An exercise whose function takes no arguments, and so has a single case."""

    parameters = ()

    @override
    def cases(self, rng: Random) -> Iterator[Case]:
        yield {}


def create_identity_mistake(mutant: Function, section: str) -> Mistake:
    """Return the mistake of comparing labels with `is`, as `mutant` does."""
    return Mistake(
        "",
        "It treats equal strings as different unless they are the same object, as `is` does. "
        "Strings read from a file are separate objects. Those typed in one cell are not, so the "
        "call below may give the right answer.",
        "`==` compares values.",
        section,
        like=[mutant],
    )
