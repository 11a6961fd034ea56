"""The steps of a replayed search, as text and HTML. This needs no widget or figure library."""

from html import escape
from typing import Any

from kdlesson.build import Node, walk
from kdlesson.exercises.attempt import Attempt, is_stub
from kdlesson.exercises.code_view import render_snapshot
from kdlesson.exercises.diagnosis import messages
from kdlesson.exercises.diagnosis.branch_analysis import BranchAnalyzer
from kdlesson.exercises.diagnosis.data_flow import PointReference, record_search
from kdlesson.exercises.diagnosis.search_analysis import SearchAnalysis, list_searches
from kdlesson.exercises.diagnosis.search_diagnosis import find_rejection
from kdlesson.exercises.exercise import Case, Exercise, Function, get_cached_tree
from kdlesson.exercises.runtime.branch_inversion import InvertedBranch
from kdlesson.exercises.runtime.instrumented_tree import InstrumentedTree, PointAccess
from kdlesson.exercises.runtime.limits import is_call_monitored, isolate_side_effects
from kdlesson.exercises.runtime.recording import Snapshot, take_display_snapshot
from kdlesson.exercises.tree_exercise import TreeExercise
from kdlesson.exercises.tree_replay_steps import TreeReplaySteps
from kdlesson.formatting.html import render_facts
from kdlesson.formatting.numbers import format_count, format_number, format_point, truncate_items

MAX_RECORDED_READS = 1000  # each takes a snapshot
MAX_TRACKED_VISITS = 100  # tracking a point records every line


class ReplaySteps:
    """One search on `case`. Step 0 is an introduction, and `last_step` is the summary.

    Each step between them is one of `analysis.events`.
    """

    def __init__(self, attempt: Attempt, case: Case) -> None:
        self.attempt = attempt
        self.first_reads: dict[Node, tuple[PointAccess, Snapshot]] = {}
        self.tree = InstrumentedTree(get_cached_tree(case), self.record_access)
        self.trial = attempt.run(case, tree=self.tree)
        self.analysis = analysis = SearchAnalysis(self.trial)
        self.causes = self.find_causes() if analysis.reads and not self.trial.outcome.error else {}
        self.last_step = len(analysis.events) + 1
        self.error_snapshot = self.record_error()
        visit = analysis.unnecessary_visit
        # The first step that loses a true neighbor, or else the first unnecessary visit.
        self.fault_step = next(
            (step for step, node in enumerate(analysis.events, 1) if analysis.is_loss_event(node)),
            analysis.events.index(visit.node) + 1 if visit else None,
        )

    def record_access(self, access: PointAccess) -> None:
        previous = self.first_reads.get(access.node)
        is_first = not (previous and previous[0].is_read)
        if is_first and len(self.first_reads) < MAX_RECORDED_READS and is_call_monitored():
            self.first_reads[access.node] = access, take_display_snapshot(self.tree)

    def record_error(self) -> Snapshot:
        """Return the frame that raised an exception, if the search is short enough to record."""
        outcome, is_short = self.trial.outcome, len(self.trial.reads) <= MAX_TRACKED_VISITS
        if not outcome.error or outcome.stop_reason or not is_short:
            return []
        return [step.frame for step in record_search(self.attempt, self.trial).steps[-1:]]

    def find_causes(self) -> dict[Node, InvertedBranch | PointReference | None]:
        """Find the code behind each skip, the unnecessary visit, and a rejected neighbor."""
        analysis, analyzer = self.analysis, BranchAnalyzer(self.attempt, self.analysis)
        causes: dict[Node, InvertedBranch | PointReference | None] = {
            node: analyzer.find_skip_cause(node)
            for node in analysis.events
            if node not in analysis.read_order
        }
        if (visit := analysis.unnecessary_visit) and visit.is_radius_known:
            causes[visit.node] = analyzer.find_visit_cause(visit.node)
        if analysis.is_rejection and len(analysis.reads) <= MAX_TRACKED_VISITS:
            recording = record_search(self.attempt, self.trial)
            reference, branch = find_rejection(analyzer, recording, list_searches(self.attempt))
            causes[analysis.missing[0]] = branch or reference
        return causes

    def format_nodes(self, nodes: list[Node]) -> str:
        items = [
            f"{format_point(node.point)} at {format_number(self.analysis.compute_distance(node))}"
            for node in nodes
        ]
        return ", ".join(truncate_items(items, 5))

    def format_step(self, step: int) -> str:
        """Describe `step` in plain text."""
        if step == self.last_step or not self.analysis.events:
            return self.format_summary()
        if step == 0:
            hint = f" Watch step {self.fault_step}." if self.fault_step else ""
            return f"Your function searches from q = {format_point(self.analysis.query, 15)}.{hint}"
        node = self.analysis.events[step - 1]
        return (
            self.format_read(node) if node in self.analysis.read_order else self.format_skip(node)
        )

    def format_read(self, node: Node) -> str:
        analysis, visit = self.analysis, self.analysis.unnecessary_visit
        number = analysis.read_order[node] + 1
        text = f"Visit {number}: your function visits {self.format_nodes([node])}."
        if visit and visit.node is node:
            text += (
                f" This visit is unnecessary. {messages.format_unnecessary_visit(analysis, visit)}"
            )
        elif node in analysis.neighbors:
            role = "a true neighbor" if len(analysis.neighbors) > 1 else "the true nearest point"
            warning = ", but it will be missing from the result" if node in analysis.missing else ""
            text += f" This is {role}{warning}."
        return text

    def format_skip(self, child: Node) -> str:
        gap = self.analysis.compute_gap(child)
        side = "the near subtree" if gap is None else f"across a gap of {format_number(gap)}"
        size = format_count(len(list(walk(child))), "point")
        text = f"It never visits {messages.format_subtree(self.analysis, child)}: {size}, {side}."
        if neighbors := self.analysis.list_neighbors_in(child):
            return f"{text} Here it goes wrong: that subtree holds {self.format_nodes(neighbors)}."
        return f"{text} No true neighbor is in there."

    def format_summary(self) -> str:
        analysis, fault = self.analysis, self.trial.fault
        if is_stub(self.attempt.function) or self.trial.outcome.is_unimplemented:
            return "Not attempted yet: there is no search to replay."
        size = format_count(len(self.trial.case["points"]), "point")
        text = f"Your function visited {len(analysis.reads):,} of {size}."
        if fault:
            return f"{text} {fault.text} {messages.format_loss(analysis)}".strip().replace("`", "")
        neighbors = self.format_nodes(analysis.neighbors)
        if visit := analysis.unnecessary_visit:
            return (
                f"{text} Its first unnecessary visit is at step {self.fault_step}. "
                f"{messages.format_unnecessary_visit(analysis, visit)} It does find {neighbors}."
            )
        return f"{text} Its answer is right: {neighbors}."

    def render_step(self, step: int) -> str:
        """Render the code and variables at `step`, or the search's state if there is no code."""
        return self.render_code(step) or self.render_state(step)

    def render_code(self, step: int) -> str:
        if step == self.last_step and self.trial.fault and not self.trial.outcome.error:
            views = (
                render_snapshot(snapshot) for _, snapshot in reversed(self.first_reads.values())
            )
            code = next(filter(None, views), "")
            return code and f"<div>At its last visit to a new node:</div>{code}"
        if not 0 < step < self.last_step:
            return render_snapshot(self.error_snapshot) if step == self.last_step else ""
        node = self.analysis.events[step - 1]
        match self.causes.get(node):
            case InvertedBranch(decision, snapshot, read_nodes):
                outcome = messages.format_outcome(decision).replace("`", "")
                code = render_snapshot(snapshot, decision.condition.line_number)
                is_later = node in read_nodes[:-1]  # as when a later point displaces this one
                prefix = f"Later, after visit {len(read_nodes)}, the" if is_later else "The"
                return f"<div>{prefix} highlighted test {escape(outcome)}</div>{code}"
            case PointReference(snapshot):
                return (
                    f"<div>Later, the highlighted line drops it.</div>{render_snapshot(snapshot)}"
                )
        is_recorded = node in self.analysis.read_order and node in self.first_reads
        return render_snapshot(self.first_reads[node][1]) if is_recorded else ""

    def render_state(self, step: int) -> str:
        neighbors, events = self.analysis.neighbors, self.analysis.events[:step]
        reads = [format_point(node.point) for node in events if node in self.analysis.read_order]
        facts = {
            "True neighbor" + "s" * (len(neighbors) > 1): self.format_nodes(neighbors),
            "Visited so far": " → ".join(["…"] * (len(reads) > 10) + reads[-10:]) or "nothing",
        }
        if step == self.last_step and self.trial.outcome.traceback:
            facts["Stopped at"] = self.trial.outcome.traceback.splitlines()[-1]
        return render_facts({name: escape(text) for name, text in facts.items()})


def create_replay_steps(exercise: Exercise, function: Function, case: Case) -> Any:
    """Return the `ReplaySteps` of a search, or the `TreeReplaySteps` of a tree exercise."""
    steps_type = TreeReplaySteps if isinstance(exercise, TreeExercise) else ReplaySteps
    with isolate_side_effects():
        return steps_type(Attempt(exercise, function), case)
