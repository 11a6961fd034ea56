"""Explains a failure of a search: where it lost a neighbor, or made an unnecessary visit."""

from collections.abc import Sequence

from kdlesson.exercises.attempt import Attempt
from kdlesson.exercises.diagnosis import data_flow, messages
from kdlesson.exercises.diagnosis.branch_analysis import BranchAnalyzer
from kdlesson.exercises.diagnosis.call_trace import find_steps, format_trace
from kdlesson.exercises.diagnosis.messages import format_decision, join_sentences
from kdlesson.exercises.diagnosis.point_flow import find_second_addition
from kdlesson.exercises.diagnosis.search_analysis import (
    SearchAnalysis,
    SearchStage,
    StageKind,
    list_searches,
)
from kdlesson.exercises.diagnosis.traits import find_shared_traits
from kdlesson.exercises.exercise import Diagnosis
from kdlesson.exercises.runtime.branch_inversion import InvertedBranch
from kdlesson.exercises.runtime.recording import Recording, Snapshot
from kdlesson.formatting.numbers import format_point

# By the stage at which a neighbor was lost, and whether that stage's node was read.
STAGE_CAUSES = {
    **dict.fromkeys(
        [(StageKind.NEAR_SIDE, False), (StageKind.NEAR_SIDE, True)],
        "It fails to search a near subtree, on the query's side of a split.",
    ),
    (StageKind.FAR_SIDE, False): "It skips a far subtree whose gap is within the radius.",
    (StageKind.FAR_SIDE, True): "It reads a far child's point, but does not search that subtree.",
    (StageKind.KEEPING, False): (
        "It gets to the node of a true neighbor, and never computes its distance."
    ),
    (StageKind.KEEPING, True): "It visits a true neighbor, and then does not keep it.",
}
NO_CAUSAL_BRANCH = (
    "No test was found whose other outcome would search it. Look for a step that is missing, or "
    "that goes to the wrong child."
)


def trace_search(recording: Recording, snapshot: Snapshot, line_number: int) -> str:
    """List the lines of `recording` that ran around `line_number`, at `snapshot`."""
    indices = find_steps(recording.steps, snapshot, line_number)
    return format_trace(recording.steps, indices[0]) if indices else ""


def describe_repeated_visit(analyzer: BranchAnalyzer, recording: Recording) -> str:
    """Describe why a node was offered twice, or else the line that added its point again."""
    if call := data_flow.find_repeated_call(recording):
        return messages.format_repeated_call(call)
    if not (fault := analyzer.trial.fault) or fault.kind != "double-insert":
        return ""
    addition = find_second_addition(recording.steps, analyzer.trial.case, *fault.points)
    return addition[1] if addition else ""


def diagnose_skip(analyzer: BranchAnalyzer, recording: Recording, loss: SearchStage) -> Diagnosis:
    """Explain why the subtree at `loss.node` was not searched."""
    if not (branch := analyzer.find_skip_cause(loss.node)):
        return Diagnosis(cause=NO_CAUSAL_BRANCH if analyzer.decisions else "")
    analysis, condition = analyzer.analysis, branch.decision.condition
    trace = trace_search(recording, branch.snapshot, condition.line_number)
    if analysis.list_wrong_axes(analysis.parents[loss.node]):  # then the test itself may be right
        cause = messages.format_axis_mismatch(recording)[1]
        return Diagnosis(
            cause or "It uses the wrong axis at that node.", line=condition.text, trace=trace
        )
    operands = branch.decision.operands.values()
    has_radius = loss.kind is StageKind.FAR_SIDE and any(isinstance(x, float) for x in operands)
    return Diagnosis(
        evidence=f"It skipped that subtree because the {format_decision(branch)}",
        line=condition.text,
        detail=messages.format_radius(analysis, branch) if has_radius else "",
        trace=trace,
    )


def find_rejection(
    analyzer: BranchAnalyzer, recording: Recording, searches: Sequence[SearchAnalysis]
) -> tuple[data_flow.PointReference | None, InvertedBranch | None]:
    """Find where a visited neighbor was last stored, and the branch that kept it out."""
    node, reference = analyzer.analysis.missing[0], None
    if not analyzer.analysis.count_returned_copies(node):
        # Only a search with well over K reads tells its result variables from the others.
        larger = [s for s in searches if s.returned and max(7, s.k + 2) <= len(s.reads) <= 12]
        variables = [data_flow.find_result_variables(analyzer.attempt, s) for s in larger[:3]]
        if not any(search.returned for search in searches):  # no result identifies its variables
            variables = [data_flow.find_non_node_variables(recording)]
        reference = data_flow.find_last_reference(recording, node.point, variables)
    return reference, analyzer.find_rejection_cause(node, was_stored=bool(reference))


def diagnose_rejection(
    analyzer: BranchAnalyzer, recording: Recording, searches: Sequence[SearchAnalysis]
) -> Diagnosis:
    """Explain why a neighbor that was read is missing from the result."""
    reference, branch = find_rejection(analyzer, recording, searches)
    point = format_point(analyzer.analysis.missing[0].point)
    prefix = "On the way, the" if reference else "It left it out because the"
    frames = reference.frames if reference else branch and branch.snapshot
    return Diagnosis(
        evidence=join_sentences(
            reference and messages.format_reference(reference, point),
            branch and f"{prefix} {format_decision(branch)}",
        ),
        trace=trace_search(recording, frames, frames[0].line.number) if frames else "",
    )


def diagnose_loss(attempt: Attempt, analysis: SearchAnalysis, loss: SearchStage) -> Diagnosis:
    """Explain the `loss` of a neighbor in `analysis`."""
    analyzer, searches = BranchAnalyzer(attempt, analysis), list_searches(attempt)
    recording = data_flow.record_search(attempt, analysis.trial)
    repeated_visit, diagnosis = describe_repeated_visit(analyzer, recording), Diagnosis()
    if loss.kind is not StageKind.KEEPING:
        diagnosis = diagnose_skip(analyzer, recording, loss)
    elif analysis.is_rejection and not repeated_visit:  # which makes a correct update evict it
        diagnosis = diagnose_rejection(analyzer, recording, searches)
    traits, traits_text = find_shared_traits(loss.kind, searches)
    # A wrong axis, which comes with a line, explains the traits too.
    causes = ["" if diagnosis.cause and diagnosis.line else traits_text, diagnosis.cause]
    return diagnosis._replace(
        cause=join_sentences(STAGE_CAUSES[loss.kind, loss.node in analysis.read_order], *causes),
        remark=messages.format_loss(analysis),
        evidence=join_sentences(diagnosis.evidence, repeated_visit),
        lost_at=loss.kind.value,
        traits=tuple(traits),
    )


def diagnose_unnecessary_visit(attempt: Attempt, analysis: SearchAnalysis) -> Diagnosis:
    """Explain `analysis.unnecessary_visit`, if there is one."""
    if not (visit := analysis.unnecessary_visit):
        return Diagnosis()
    remark = messages.format_unnecessary_visit(analysis, visit)
    if not visit.is_radius_known:
        return Diagnosis(
            "It searches a far subtree before the near subtree, too soon to prune it.", remark
        )
    cause = "It enters far subtrees whose gap exceeds the radius."
    if not (branch := BranchAnalyzer(attempt, analysis).find_visit_cause(visit.node)):
        return Diagnosis(cause, remark)
    evidence = f"It went in because the {format_decision(branch)}"
    if analysis.get_sibling(visit.node) not in branch.read_nodes:
        evidence += " That was before it had searched the near subtree."
    return Diagnosis(cause, remark, evidence, line=branch.decision.condition.text)
