"""The data of a check's report, and its formatting as text and HTML. Nothing here runs a case."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from html import escape
from textwrap import indent
from typing import Any, NamedTuple

lazy from IPython.display import display

from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.cases import MAX_DRAWN_POINTS, get_case_size, list_case_points
from kdlesson.exercises.code_view import CURRENT_LINE_STYLE
from kdlesson.exercises.diagnosis.messages import join_sentences, quote_line
from kdlesson.exercises.diagnosis.narrowing import PLANE
from kdlesson.exercises.diagnosis.state import StateLeak
from kdlesson.exercises.example import Example, create_example
from kdlesson.exercises.exercise import (
    KEEPS_STATE,
    Case,
    Diagnosis,
    Exercise,
    Fault,
    Mistake,
    Narrowing,
    Trial,
)
from kdlesson.exercises.replay_steps import create_replay_steps
from kdlesson.exercises.runtime.limits import StopReason
from kdlesson.exercises.trees import outline
from kdlesson.formatting.html import NO_MATH, render_code, render_inline_code
from kdlesson.formatting.numbers import format_count
lazy from kdlesson.exercises.replay_explorer import ReplayExplorer
lazy from kdlesson.figures.picture import Picture

# `dataclass` evaluates annotations, which would import matplotlib. An alias stays unevaluated.
type PictureFactory = Callable[[], Picture | None]


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_ATTEMPTED = "not attempted yet"


TRACE_CAPTION = "The lines that ran, with new values as comments:"
COLORS = {Status.PASSED: "#009e73", Status.FAILED: "#d55e00", Status.NOT_ATTEMPTED: "#888888"}
# In a short window a picture is scaled down, to stay in view with the text.
PICTURE_STYLE = "max-width:clamp(480px, (100vh - 350px) * 1.8, 100%)"


class VisitCounts(NamedTuple):
    """The mean number of nodes visited per call, on work cases of `point_count` points."""

    point_count: int
    actual: float
    needed: float


@dataclass(repr=False)
class Report:
    exercise: str
    status: Status
    finding: str  # what happened in the example
    fault: Fault | None = None
    traceback: str = ""  # the learner's frames of the traceback
    matched_mistake: Mistake | None = None  # named or not
    mistake: str | None = None
    explanation: str = ""
    evidence: str = ""  # the learner's source line, with its operands' values
    trace: str = ""  # the lines that ran in and around the wrong call
    right_when: set[str] = field(default_factory=set)
    lost_at: str | None = None
    line: str | None = None
    traits: tuple[str, ...] = ()
    visits: VisitCounts | None = None
    hint: str = ""
    example: Example | None = None
    listings: dict[str, str] = field(default_factory=dict)  # `trees` and the code, by caption
    trees: dict[str, str] = field(default_factory=dict)  # the example's, as outlines by caption
    create_steps: Callable[[], Any] | None = None  # the steps of `replay`, without its widgets
    picture: PictureFactory = lambda: None  # called only on display
    replay: Callable[[], Any] | None = None  # opens the example in an explorer

    @property
    def passed(self) -> bool:
        return self.status == Status.PASSED

    def __bool__(self) -> bool:
        return self.passed

    @property
    def title(self) -> str:
        return f"{self.exercise}: {self.status}" + (f" ({self.mistake})" if self.mistake else "")

    @property
    def unstated_finding(self) -> str:
        """The finding, unless the explanation of the wrong call already quotes it."""
        return "" if self.finding in self.explanation else self.finding

    @property
    def message(self) -> str:
        """The report as plain text, without the hint."""
        parts = (
            self.title,
            self.explanation,
            self.unstated_finding,
            indent(self.traceback, "    "),
            self.evidence,
        )
        blocks = {TRACE_CAPTION: self.trace, **self.listings}.items()
        listings = (f"{caption}\n{indent(code, '    ')}" for caption, code in blocks if code)
        return "\n".join(filter(None, [*parts, *listings]))

    def __repr__(self) -> str:
        return self.message

    def render_html(self, has_picture: bool = False) -> str:
        """Render the report. The listings start collapsed only if a picture shows the example."""
        listings = "".join(
            render_paragraph(caption) + render_code(code) for caption, code in self.listings.items()
        )
        is_explained = self.matched_mistake and self.matched_mistake.explanation in self.explanation
        shows_trace = not (is_explained or has_picture and self.lost_at)  # or those come first
        parts = [
            f"<b>{escape(self.title)}</b>",
            render_paragraph(self.explanation),
            render_paragraph(self.unstated_finding),
            render_code(self.traceback),
            render_paragraph(self.evidence),
            render_details(TRACE_CAPTION.rstrip(":"), render_trace(self.trace), shows_trace),
            render_details("Run this case yourself", listings, is_open=not has_picture),
            render_details("A further hint", render_paragraph(self.hint)),
        ]
        style = f"border-left:4px solid {COLORS[self.status]};padding:4px 12px;max-width:1000px"
        return f'<div {NO_MATH} style="{style}">{"".join(parts)}</div>'

    def _ipython_display_(self) -> None:
        # nbval compares HTML, and a PNG's bytes vary by machine: the picture is a separate output.
        picture = self.picture()
        display(
            {"text/plain": self.message, "text/html": self.render_html(bool(picture))}, raw=True
        )
        if picture and isinstance(picture, Picture):
            data, metadata = picture._repr_mimebundle_()
            data["text/html"] = f'<div style="{PICTURE_STYLE}">{data["text/html"]}</div>'
            display(data, metadata=metadata, raw=True)
        elif picture:  # an instructor's exercise may return any displayable object
            display(picture)


def render_paragraph(text: str) -> str:
    return text and f'<p style="margin: 4px 0">{render_inline_code(text)}</p>'


def render_trace(trace: str) -> str:
    """Highlight the marked line. A narrow window scrolls, since wrapping would hide the nesting."""
    html = re.sub(
        r"(?m)^[ |]*&gt;.*", rf'<span style="{CURRENT_LINE_STYLE}">\g<0></span>', escape(trace)
    )
    style = "margin: 4px 0 4px 1em; white-space: pre; overflow-x: auto"
    return html and f'<pre tabindex="0" style="{style}">{html}</pre>'


def render_details(summary: str, html: str, is_open: bool = False) -> str:
    return html and f"<details{' open' * is_open}><summary>{summary}</summary>{html}</details>"


def format_mistake(mistake: Mistake, line: str | None = None) -> str:
    text = line and mistake.of_a_test.format(test=quote_line(line)) or mistake.explanation
    return join_sentences(text, mistake.section and f"See {mistake.section}.")


def format_narrowings(narrowings: Sequence[Narrowing], case: Case) -> str:
    conditions = ", and ".join(narrowing.description for narrowing in narrowings)
    contrast = f", but not in {len(list_case_points(case)[0])}-D" if PLANE in narrowings else ""
    return conditions and f"In our tests its results are right {conditions}{contrast}."


def format_masked_failures(trials: list[Trial], kind: str) -> str:
    """Describe the `trials` that have a fault of another `kind`."""
    count = sum(trial.fault.kind != kind for trial in trials if trial.fault)
    text = f"On {format_count(count, 'other case')} it fails too, in another way."
    return text if count else ""


def format_visits(visits: VisitCounts) -> str:
    nodes = format_count(round(visits.actual), "node")
    return f"On {visits.point_count:,} points it visited {nodes} per call"


def create_excess_visits_fault(
    exercise: Exercise, visits: VisitCounts, example: Trial, mistake: Mistake | None
) -> Fault:
    """Describe the excess `visits` on the work cases, and those of `example`."""
    text = (
        f"Its answers are right, but it wastes work. {format_visits(visits)}, where "
        f"{round(visits.needed):,} will do."
    )
    needed = exercise.needed(example.case)
    if len(example.reads) > needed:
        text += f" In the small case below it visits {len(example.reads)}, where {needed} will do."
    return Fault("waste", join_sentences(text, "" if mistake else exercise.saving))


def create_stub_report(exercise: Exercise) -> Report:
    advice = f"Write the function so that it returns {exercise.returns}, then check it again."
    return Report(exercise.name, Status.NOT_ATTEMPTED, advice)


def create_pass_report(
    attempt: Attempt, visits: VisitCounts | None = None, advice: str = ""
) -> Report:
    case_count = len(attempt.exercise.all_cases)
    finding = join_sentences(
        f"Right on all {case_count:,} cases." if case_count > 1 else "That is right.",
        visits and f"{format_visits(visits)}; ours visits {round(visits.needed):,}.",
        advice,
        attempt.exercise.afterword(attempt),
    )
    return Report(attempt.exercise.name, Status.PASSED, finding, visits=visits)


def create_state_report(attempt: Attempt, leak: StateLeak) -> Report:
    """Report a failure that depends on earlier calls. It cannot be replayed."""
    assert leak.trial.fault
    mistake = next(
        (m for m in attempt.exercise.mistakes if m.name == KEEPS_STATE.name), KEEPS_STATE
    )
    example = create_example(attempt, leak.trial, leak.earlier)
    caption = "These are the calls. What they return depends on any that you made before:"
    return Report(
        attempt.exercise.name,
        Status.FAILED,
        finding=leak.trial.fault.text,
        fault=leak.trial.fault,
        traceback=leak.trial.outcome.traceback,
        matched_mistake=mistake,
        mistake=mistake.name,
        explanation=join_sentences(leak.text, format_mistake(mistake)),
        hint=mistake.hint,
        example=example,
        listings={caption: example.code},
        picture=partial(attempt.exercise.picture, leak.trial),
    )


def create_failure_report(
    attempt: Attempt,
    trial: Trial,
    cause: Mistake | None,
    diagnosis: Diagnosis,
    right_when: Sequence[Narrowing] = (),
    inefficiency: Mistake | None = None,
    visits: VisitCounts | None = None,
) -> Report:
    """Report the failing `trial`. `inefficiency` is a second mistake, found on the work cases."""
    assert trial.fault
    exercise, function = attempt.exercise, attempt.function
    example = create_example(attempt, trial, earlier=())
    evidence = diagnosis.evidence if cause else join_sentences(diagnosis.evidence, diagnosis.detail)
    if inefficiency:
        evidence += f" There is a second bug. {format_mistake(inefficiency)}"
    if trial.fault.kind in ("changes-input", "unsorted"):
        evidence = format_masked_failures(attempt.case_trials, trial.fault.kind) or evidence
    may_hang = trial.outcome.stop_reason in (StopReason.LOOP, StopReason.MEMORY, StopReason.NUMBER)
    caption = (
        "This is the call. Outside `check` it may never end:" if may_hang else "To see it, run:"
    )
    trees = exercise.get_trees(trial) if get_case_size(trial.case) <= MAX_DRAWN_POINTS else {}
    outlines = {name: outline(tree) for name, tree in trees.items()}
    # A mistake that only restates the fault's kind adds just its section to `diagnosis.call`.
    is_restated = cause and diagnosis.call and not (cause.like or cause.fits)
    mistake = replace(cause, explanation="") if cause and is_restated else cause
    cause_texts = [
        format_mistake(mistake, diagnosis.line) if mistake else diagnosis.cause,
        diagnosis.call,
    ]
    if not (cause and cause.like):
        cause_texts.reverse()
    is_inner_fault = diagnosis.call and trial.fault.text not in diagnosis.call
    finding = "So the outermost call's result is wrong too." if is_inner_fault else trial.fault.text
    headline = inefficiency or cause
    report = Report(
        attempt.exercise.name,
        Status.FAILED,
        finding=join_sentences(finding, diagnosis.remark),
        fault=trial.fault,
        traceback=trial.outcome.traceback,
        matched_mistake=cause,
        mistake=headline.name or None if headline else None,
        explanation=join_sentences(*cause_texts, format_narrowings(right_when, trial.case)),
        evidence=evidence.strip(),
        trace=diagnosis.trace,
        right_when={narrowing.name for narrowing in right_when},
        lost_at=diagnosis.lost_at,
        line=diagnosis.line,
        traits=diagnosis.traits,
        visits=visits,
        hint=headline.hint if headline else "",
        example=example,
        listings={f"{name}:": text for name, text in outlines.items()} | {caption: example.code},
        trees=outlines,
        picture=partial(exercise.picture, trial),
    )
    if example.replay_code:
        report.listings["To step through it, run this in another cell:"] = example.replay_code
        report.create_steps = partial(create_replay_steps, exercise, function, trial.case)
        report.replay = lambda: ReplayExplorer(exercise, function, trial.case)
    return report
