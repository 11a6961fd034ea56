"""The steps of a replayed tree exercise, as text and HTML. This needs no widget library."""

from kdlesson.build import Node
from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.code_view import render_snapshot
from kdlesson.exercises.diagnosis.call_trace import format_call
from kdlesson.exercises.diagnosis.tree_analysis import TreeAnalysis, find_unneeded_child
from kdlesson.exercises.exercise import Case
from kdlesson.exercises.runtime.recording import find_points
from kdlesson.exercises.runtime.tree_recording import is_node
from kdlesson.exercises.trees import outline
from kdlesson.exercises.values import format_value
from kdlesson.formatting.html import render_code


class TreeReplaySteps:
    """One call on `case`, with a step at each call, line and return. The last is a summary."""

    def __init__(self, attempt: Attempt, case: Case) -> None:
        self.trial = attempt.run(case, watch=True)
        self.analysis = TreeAnalysis(attempt, self.trial)
        self.last_step, self.fault_step = len(self.analysis.steps), self.analysis.fault_index
        self.waste = ""  # describes the first unnecessary visit of a correct query
        if self.analysis.is_query and not self.trial.fault:
            needed = attempt.exercise.list_needed_nodes(case)
            if visit := find_unneeded_child(self.trial, needed):
                self.waste, self.fault_step = f" {visit[1]}", self.find_unneeded_step(needed)

    def find_unneeded_step(self, needed: list[Node]) -> int | None:
        """Find the step that leads to the first point that is read, but is not `needed`."""
        points = {node.point for node in self.trial.reads} - {node.point for node in needed}
        steps = range(self.last_step)
        return next((i for i in steps if find_points(self.get_current_tree(i + 1)) & points), None)

    def get_current_tree(self, step: int) -> object:
        """Return the subtree in the first variable that holds a node, as it is at `step`."""
        steps = self.analysis.steps[step : step + 1]
        values = (value.reference for each in steps for value in each.frame.variables.values())
        node = next(filter(is_node, values), None)
        return self.analysis.recording.get_value_at(step, node)

    def format_step(self, step: int) -> str:
        """Describe `step` in plain text."""
        if step == self.last_step:
            return self.format_summary()
        if step == self.fault_step:
            prefix = "The bug shows on the highlighted line. " if self.trial.fault else ""
            return prefix + self.format_summary()
        current = self.analysis.steps[step]
        text = f"Line {current.frame.line.number} runs next, in {format_call(current.call)}."
        if current.result:
            text = f"{format_call(current.call)} returns {current.result.text}."
        elif step == current.call.step_indices[0]:
            text = f"{format_call(current.call)} is called."
        if step == 0 and self.fault_step:
            text += f" Watch step {self.fault_step}."
        return text

    def format_summary(self) -> str:
        if fault := self.trial.fault:
            return (self.analysis.diagnosis.call or fault.text).replace("`", "")
        return f"Its result is right: {format_value(self.trial.outcome.value)}.{self.waste}"

    def render_step(self, step: int) -> str:
        """Render the code, the variables and the current subtree at `step`."""
        steps, tree = self.analysis.steps[step : step + 1], self.get_current_tree(step)
        code = "".join(render_snapshot([each.frame]) for each in steps)
        return code + render_code(f"The subtree now:\n{outline(tree)}" if tree else "")
