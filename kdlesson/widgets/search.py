"""The explorer of a search."""

import numpy as np

from kdlesson.build import Node
from kdlesson.figures.panels import list_drawable_nodes
from kdlesson.figures.search import SearchPicture
from kdlesson.formatting.html import render_facts, render_sentence
from kdlesson.formatting.numbers import (
    format_number,
    format_number_pair,
    format_point,
    is_close,
    truncate_items,
)
from kdlesson.formatting.sentences import (
    describe_result,
    describe_search_step,
    format_question,
    format_score,
)
from kdlesson.geometry import Point
from kdlesson.trace import ORDERS, Step, Trace
from kdlesson.tree import KDTree
from kdlesson.validation import as_query, check_choice, check_k, check_radius
from kdlesson.widgets import export
from kdlesson.widgets.base import StepExplorer
from kdlesson.widgets.controls import (
    compute_axis_ranges,
    create_checkbox,
    create_count_slider,
    create_dropdown,
    create_float_slider,
    create_p_slider,
    create_query_control,
    create_row,
)

DECISIONS = ("cross", "prune")


class SearchExplorer(StepExplorer[SearchPicture]):
    """Step through the search for the `k` nearest points, or for all within `radius`.

    `tree` is a KDTree or any root Node. `step=-1` opens at the completed search. `predict` asks
    for each pruning decision before showing it. `simple` shows only the step controls.
    """

    def __init__(
        self,
        tree: KDTree | Node,
        query: Point,
        k: int = 1,
        p: float = 2,
        order: str = "top-down",
        radius: float | None = None,
        predict: bool = False,
        step: int = 0,
        simple: bool = False,
    ) -> None:
        self.root = tree.root if isinstance(tree, KDTree) else tree
        points = [node.point for node in list_drawable_nodes(self.root)]
        query = as_query(query, len(points[0]), getattr(tree, "columns", ()))
        k = check_k(k, len(points))
        check_choice("order", order, ORDERS)
        super().__init__(SearchPicture(self.root, query))

        ranges = compute_axis_ranges([*points, query])
        self.query = create_query_control(query, ranges)
        self.k = create_count_slider("K", k, min(len(points), max(k, 25)))
        self.radius = (
            None
            if radius is None
            else create_float_slider(
                "radius", check_radius(radius), 0, np.ptp(ranges, axis=1).max()
            )
        )
        self.p = create_p_slider(p)
        self.order = create_dropdown("order", order, ORDERS)
        self.predict = create_checkbox("predict", predict)
        self.cross = self.create_button("cross", lambda: self.record_answer("cross"))
        self.prune = self.create_button("prune", lambda: self.record_answer("prune"))
        self.choices = create_row([self.cross, self.prune])

        self.update_trace(step)
        settings = [self.query, self.radius or self.k, self.p, self.order]
        self.bind_controls(
            *settings,
            self.predict,
            action=lambda: self.update_trace(0 if self.predict.value else None),
        )
        self.bind_clicks(self.handle_click, self.picture.plane)
        self.stepper += [self.choices] if simple else [self.choices, self.predict]
        self.lay_out(*([self.stepper] if simple else [settings, self.stepper]))

    def update_trace(self, step: int | None) -> None:
        radius = self.radius.value if self.radius else None
        self.trace = Trace(
            self.root, self.query.value, self.k.value, self.p.value, self.order.value, radius
        )
        # The correct answers, and the learner's, by step index.
        self.questions = {
            index: self.list_correct_answers(s)
            for index, s in enumerate(self.trace.steps)
            if self.predict.value and s.kind in DECISIONS
        }
        self.answers: dict[int, str] = {}
        self.set_steps(len(self.trace.steps), step)

    def list_correct_answers(self, step: Step) -> tuple[str, ...]:
        """A tangent ball allows both answers, unless a fixed radius includes its boundary."""
        must_cross = self.radius and step.value == step.radius
        return DECISIONS if is_close(step.value, step.radius) and not must_cross else (step.kind,)

    def handle_click(self, x: float, y: float) -> None:
        if self.predict.value:
            self.show_error("While you predict, a click does not move the query.")
        else:
            self.query.snap_to(x, y)

    def find_next_question(self) -> int:
        """Return the index of the first unanswered step, or the step count if there is none."""
        return min(self.questions.keys() - self.answers, default=len(self.trace.steps))

    def format_feedback(self, index: int, answer: str) -> str:
        if self.questions[index] == DECISIONS:
            return "The ball just touches the splitting plane, so either answer counts. "
        return "Correct. " if answer in self.questions[index] else "Not this time. "

    def record_answer(self, answer: str) -> None:
        if self.step.value == self.find_next_question():
            self.answers[self.step.value] = answer
            self.play.value = False  # or its next tick would replace the feedback
        elif self.step.value not in self.answers:  # a double click answers only once
            self.show_error("There is nothing to decide at this step. Press next.")

    def draw_state(self) -> tuple[str, str]:
        index, question_index = self.step.value, self.find_next_question()
        # The buttons remain between questions: hiding or disabling one would lose the focus.
        self.choices.layout.display = None if self.predict.value else "none"
        if index > question_index:
            self.show_error("Choose cross or prune to continue.")
        if index >= question_index:
            self.choices.add_class("kd-asking")
            self.play.value, self.step.value = False, question_index
            return self.draw_question(question_index)
        self.choices.remove_class("kd-asking")
        sentence, details = self.draw_step(index)
        if index in self.answers:
            sentence = self.format_feedback(index, self.answers[index]) + sentence
        elif self.answers and index == self.step.max:
            score = sum(a in self.questions[i] for i, a in self.answers.items())
            sentence += format_score(score, len(self.questions))
        return sentence, details

    def draw_step(self, index: int) -> tuple[str, str]:
        self.picture.update_artists(self.trace, index)
        return describe_search_step(self.trace, index), self.render_details(index)

    def draw_question(self, index: int) -> tuple[str, str]:
        """Like `draw_step`, without the decision. Give numbers only if the picture cannot."""
        self.picture.update_artists(self.trace, index, hide_decision=True)
        step = self.trace.steps[index]
        with_numbers = not self.picture.can_compare(step.value, step.radius)
        return format_question(step, with_numbers), self.render_details(index, with_numbers)

    def create_slide(self, index: int) -> export.Slide:
        slide = super().create_slide(index)
        if index in self.questions:
            slide["question"] = {
                "frame": export.capture_frame(self.picture, *self.draw_question(index)),
                "feedback": {answer: self.format_feedback(index, answer) for answer in DECISIONS},
                "correct": self.questions[index],
            }
        return slide

    def render_details(self, index: int, with_numbers: bool = True) -> str:
        step, facts = self.trace.steps[index], {}
        if with_numbers:
            gap, radius = format_number_pair(step.value, step.radius)
            facts["Radius"] = (
                f"{radius}; the gap is {gap}"
                if step.kind in DECISIONS
                else format_number(step.radius)
            )
        candidates = [
            format_point(c.node.point) + f" at {format_number(c.value)}" * with_numbers
            for c in self.trace.candidates(index)
        ]
        stack = [f"{call}: {format_point(n.point) if n else 'empty'}" for call, n in step.stack]
        facts["Candidates"] = ", ".join(truncate_items(candidates, 10)) or "none"
        facts["Call stack"] = " → ".join(stack) or "empty"
        return render_facts({name: render_sentence(text) for name, text in facts.items()})

    def format_summary(self) -> str:
        return describe_result(self.trace)
