"""`kdlesson grade`: from a directory of submissions to grades, feedback and a summary."""

from itertools import count
from pathlib import Path

from joblib import cpu_count

from kdlesson.files import write_file_atomically
from kdlesson.grading.cache import ResultCache
from kdlesson.grading.execution.concurrency import get_max_jobs, run_concurrently
from kdlesson.grading.execution.grader import grade_submission
from kdlesson.grading.execution.limits import Limits
from kdlesson.grading.execution.results import ExecutionResult
from kdlesson.grading.gradebook import Gradebook
from kdlesson.grading.manual_grades.store import ManualGradeStore
from kdlesson.grading.master import Master
from kdlesson.grading.output_directory import OutputDirectory
from kdlesson.grading.reports import (
    build_feedback_zip,
    format_grades_csv,
    render_feedback_page,
    render_summary_page,
)
from kdlesson.grading.review import render_review_page
from kdlesson.grading.scores import MISSING_SCORE, StudentGrade, compute_grades
from kdlesson.grading.status import format_flags
from kdlesson.grading.submissions.platforms import Platform
from kdlesson.grading.submissions.students import Student, find_students, is_notebook
from kdlesson.grading.terminal import print_lines, print_list
from kdlesson.grading.validation import validate_master


def grade_class(
    master: Master,
    input_path: Path,
    output_path: Path,
    limits: Limits,
    jobs: int | None = None,
    gradebook: Gradebook | None = None,
    platform: str | None = None,
) -> None:
    """Grade the submissions in the directory `input_path`, and write to `output_path`."""
    output, cache = OutputDirectory(output_path, master), ResultCache(output_path, master, limits)
    students = find_students(master, input_path, output_path, platform)
    ManualGradeStore(output_path, master, students)  # fail on invalid entries before the slow step

    if not (model_result := cache.load_result(None)):
        cache.save_result(None, model_result := validate_master(master, limits))
    jobs = min(jobs or cpu_count(), get_max_jobs())
    grade_uncached_submissions(master, students, cache, limits, jobs)
    for student in students:
        student.result = cache.load_result(student.submission.steps) or ExecutionResult()

    store = ManualGradeStore(output_path, master, students)  # a grader may have saved meanwhile
    changes = store.sync_files()
    grades = compute_grades(master, students, model_result, store.resolve_grades())
    write_file_atomically(output_path / "review.html", render_review_page(master, grades, store))
    write_outputs(master, grades, output, gradebook)
    print_list(f"Changed entries. {store.history.path} keeps every earlier one:", changes)
    print_lines(*store.list_warnings())
    print_pending_totals(grades, output_path)


def print_pending_totals(grades: list[StudentGrade], output_path: Path) -> None:
    """Print what to do for each pending total. Questions that only lack a score are counted."""
    for grade in grades:
        flags = [flag for flag in grade.pending if flag.detail != MISSING_SCORE]
        print_lines(*(f"{grade.student.label}: {text}" for text in format_flags(flags)))
    if flagged_count := sum(bool(grade.flags) for grade in grades):
        print_lines(f"Flagged submissions: {flagged_count}. See the status column of grades.csv.")
    if pending_count := sum(bool(grade.pending) for grade in grades):
        print_lines(
            f"Pending totals: {pending_count}. Do what each one's status in grades.csv says, and "
            f"run this again. Scores are entered in {output_path / 'review.html'} or marks.csv."
        )


def grade_uncached_submissions(
    master: Master, students: list[Student], cache: ResultCache, limits: Limits, jobs: int
) -> None:
    runnable = [student for student in students if not student.submission.error]
    uncached = [student for student in runnable if not cache.load_result(student.submission.steps)]
    print_lines(
        f"Students: {len(students)} ({len(uncached)} to grade, {len(runnable) - len(uncached)} "
        f"cached, {len(students) - len(runnable)} that cannot be run)"
    )
    queue, progress = iter(uncached), count(1)

    async def run_worker() -> None:
        for student in queue:
            result = await grade_submission(master, student.submission.steps, limits)
            cache.save_result(student.submission.steps, result)
            print_lines(
                f"[{next(progress)}/{len(uncached)}] {student.label}: "
                f"{result.total:g} from the tests"
            )

    run_concurrently(run_worker() for _ in range(jobs))


def write_outputs(
    master: Master, grades: list[StudentGrade], output: OutputDirectory, gradebook: Gradebook | None
) -> None:
    students = [grade.student for grade in grades]
    print_list(
        "Graded as the latest of a student's several notebooks:",
        [s.label for s in students if not s.flags and any(map(is_notebook, s.other_files))],
    )
    output.write_results(
        format_grades_csv(master, grades),
        {grade.student.label: render_feedback_page(master, grade) for grade in grades},
        students,
    )
    upload_path = output.path / "gradebook.csv"
    if not gradebook and upload_path.exists():
        stale = upload_path.replace(output.path / "gradebook-out-of-date.csv")
        print_lines(f"gradebook.csv is stale, and is now {stale.name}. Pass --gradebook again.")
    omitted = gradebook.write_upload(grades, upload_path) if gradebook else {}
    write_file_atomically(
        output.path / "summary.html", render_summary_page(master, grades, omitted)
    )
    print_lines(f"Wrote grades.csv, review.html, summary.html and feedback/ in {output.path}")

    if archive := build_feedback_zip(master, select_uploadable_grades(grades, gradebook)):
        write_file_atomically(output.path / "feedback.zip", archive)
        print_lines("Wrote feedback.zip, for the platform's bulk upload.")
    else:
        (output.path / "feedback.zip").unlink(missing_ok=True)


def select_uploadable_grades(
    grades: list[StudentGrade], gradebook: Gradebook | None
) -> list[StudentGrade]:
    """Return the final grades, except those whose feedback Moodle might give to someone else."""
    final_grades = [grade for grade in grades if not grade.pending]
    if unsafe_labels := [
        grade.student.label
        for grade in final_grades
        if grade.student.origin.platform == Platform.MOODLE
        and not (gradebook and gradebook.is_safe_feedback_id(grade.student))
    ]:
        print_lines(
            "Not in feedback.zip, since the id may be another participant's in Moodle. Unless the "
            f"student has withdrawn, attach the page from feedback/: {'; '.join(unsafe_labels)}"
            if gradebook
            else "For Moodle's feedback.zip, pass the grading worksheet as --gradebook."
        )
    return [grade for grade in final_grades if grade.student.label not in unsafe_labels]
