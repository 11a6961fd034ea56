"""`check` returns a report for any function: it enforces limits and isolates side effects."""

import dis
import logging
import os
import random
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from solutions import basics, define
from solutions.searches import STACK_NUMPY, TOP_DOWN

from kdlesson.build import walk
from kdlesson.exercises import check, show_solution
from kdlesson.exercises.catalog import find_exercise
from kdlesson.exercises.runtime import limits
from kdlesson.exercises.runtime.limits import CodeOrigin, StopReason
from kdlesson.exercises.values import format_value

RESULT_EXPRESSION = "[p for _, p in best]"
PER_NODE_LINE = "axis = node.axis"


def list_monitoring_tools():
    return [sys.monitoring.get_tool(tool_id) for tool_id in range(6)]


def check_edited(*edits):
    return check("k_nearest", define(TOP_DOWN, *edits))


def define_search(*lines):
    """Define `f(root, query)` with `lines` as its body."""
    return define("def f(root, query):\n    " + "\n    ".join(lines))


@pytest.mark.parametrize(
    "lines",
    [
        ["while True: pass"],
        ["node = root", "while node:", "    node = node.left or node"],
        ["for _ in itertools.count():", "    pass"],
        ["return min(root.point for _ in itertools.count())"],
        ["while True:", "    print('again')"],
        ["while True:", "    try:", "        while True: pass", "    except Exception: pass"],
        ["while True:", "    try:", "        while True: pass", "    except: pass"],
        ["try:", "    while True: pass", "except BaseException:", "    return root.point"],
        ["try:", "    while True: pass", "finally:", "    while True: pass"],
        [
            "errors = []",
            "while True:",
            "    try: 1 / 0",
            "    except BaseException as e: errors += [e]",
        ],
        [
            "def loop_forever():",
            "    while True: pass",
            "while True:",
            "    try: loop_forever()",
            "    except BaseException as error: print(error)",
        ],
    ],
)
def test_stops_infinite_loop(lines):
    tools = list_monitoring_tools()
    report = check("nearest", define_search(*lines))
    assert report.fault.kind == StopReason.LOOP and report.traceback.startswith("line ")
    assert "may never end" in report.message and len(report.example.points) <= 2
    assert list_monitoring_tools() == tools


def test_timeout_stops_loop_of_slow_lines(monkeypatch):
    monkeypatch.setattr(limits, "TIMEOUT_SECONDS", 0.05)
    report = check("nearest", define_search("import time", "while True:", "    time.sleep(0.02)"))
    assert report.fault.kind == StopReason.LOOP


@pytest.mark.parametrize("handler", ["ZeroDivisionError", "Exception", "BaseException"])
def test_stops_infinite_recursion_and_reports_repeated_line(handler):
    lines = ["for _ in range(2):", "    try: f(root, query)", f"    except {handler}: pass"]
    report = check("nearest", define_search(*lines))
    assert report.fault.kind == StopReason.RECURSION
    assert report.traceback == "line 3, in f: try: f(root, query)"


def test_memory_limit_stops_doubling_list(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 20_000_000)
    report = check("nearest", define_search("nodes = [root]", "while nodes:", "    nodes += nodes"))
    assert report.fault.kind == StopReason.MEMORY
    assert not tracemalloc.is_tracing()


@pytest.mark.parametrize("loop", ["x = x * x", "x **= 2", "x <<= x.bit_length()"])
def test_stops_growing_integer(loop):
    report = check("nearest", define_search("x = 3", f"while True: {loop}"))
    assert report.fault.kind == StopReason.NUMBER


@pytest.mark.parametrize("line", ["input('Which side? ')", "try: input()\n    except: pass"])
def test_rejects_input_call_without_prompting(line, monkeypatch):
    prompts = []
    monkeypatch.setattr("builtins.input", prompts.append)
    report = check("nearest", define_search(line, "return root.point"))
    assert report.fault.kind == StopReason.INPUT and not prompts
    input("afterwards")
    assert prompts == ["afterwards"]


@pytest.mark.parametrize("line", ["plt.figure()", "plt.subplots()", "plt.plot(query); plt.show()"])
def test_rejects_figure_without_creating_it(line):
    before = plt.get_fignums()
    report = check(
        "nearest", define_search("import matplotlib.pyplot as plt", line, "return root.point")
    )
    assert report.fault.kind == StopReason.FIGURE and line in report.traceback
    assert plt.get_fignums() == before


def test_truncates_oversized_result():
    report = check_edited(RESULT_EXPRESSION, "[root.point] * 10**6")
    assert report.fault.kind == "huge" and "1,000,000" in report.finding
    assert len(report.message) < 2000
    assert len(replace(report, trace="").message) < 1000


def test_passes_correct_function_with_high_line_count():
    manual_sort = """for i in range(len(best)):
            for j in range(i):
                if best[i] < best[j]:
                    best[i], best[j] = best[j], best[i]"""
    assert check_edited("best.sort()", manual_sort).passed


def test_propagates_keyboard_interrupt():
    stdout, tools = sys.stdout, list_monitoring_tools()
    with pytest.raises(KeyboardInterrupt):
        check("nearest", define_search("raise KeyboardInterrupt"))
    assert (sys.stdout, list_monitoring_tools()) == (stdout, tools)


def test_reports_learner_frames_and_input_of_error():
    report = check("nearest", define_search("import statistics", "return statistics.mean([])"))
    assert report.fault.kind == "StatisticsError"
    assert report.traceback == "line 3, in f: return statistics.mean([])"
    assert "f(root, (" in report.message and ".py" not in report.message


def test_reports_differing_digits_of_rounded_result():
    rounded = define(basics.BY_LOOP, "math.pow(total, 1 / p)", "round(total ** (1 / p), 7)")
    assert "1.4142136, but the answer is 1.41421356237" in check("minkowski", rounded).finding


def test_catches_system_exit():
    assert check("nearest", define_search("raise SystemExit")).fault.kind == "SystemExit"


@pytest.mark.parametrize(
    ("edits", "expected_text"),
    [
        (("return " + RESULT_EXPRESSION, "pass"), "It returned None"),
        ((RESULT_EXPRESSION, "[root] * k"), "A node is not a point"),
        ((RESULT_EXPRESSION, "best"), "It should return a list of the k nearest points"),
        ((RESULT_EXPRESSION, "best[0][1]"), "It should return a list of the k nearest points"),
        ((RESULT_EXPRESSION, "(p for _, p in best)"), "generator"),
        ((RESULT_EXPRESSION, "[(math.nan, math.nan)] * k"), "is not in the tree"),
        (
            (RESULT_EXPRESSION, RESULT_EXPRESSION + " + [None]"),
            "It left 1 slot of its list unfilled",
        ),
        ((RESULT_EXPRESSION, "[]"), "It returned no points. That is too few"),
        ((RESULT_EXPRESSION, "list(dict.fromkeys(p for _, p in best))"), "each copy counts"),
        (("visit(root, 0)", "visit(root, 0); root.left = None"), "It changed the tree"),
        (
            (PER_NODE_LINE, "axis = node.axis; node.point = np.array(node.point)"),
            "changed the tree",
        ),
        (("visit(root, 0)", "visit(root, 0); del root.index"), "It changed the tree"),
        ((PER_NODE_LINE, "node.visited = True"), "in your own variables"),
        (("query, k)", "query)"), "cannot be called as `k_nearest(root, query, k)`"),
    ],
)
def test_reports_malformed_result_without_modifying_cases(edits, expected_text):
    before = repr(find_exercise("k_nearest").all_cases)
    report = check_edited(*edits)
    assert (
        not report.passed
        and expected_text in report.finding
        and "pruning test" not in report.message
    )
    assert repr(find_exercise("k_nearest").all_cases) == before


@pytest.mark.parametrize("line", ["...", "pass", '"""To do."""', "raise NotImplementedError"])
def test_reports_stub_as_not_attempted(line):
    report = check("nearest", define_search(line))
    assert (report.status, report.passed, report.example) == ("not attempted yet", False, None)


def test_rejects_invalid_arguments():
    assert "no parentheses" in check("nearest", (10, 4)).message
    for call in (lambda: check("nearst", min), lambda: show_solution("nearst")):
        with pytest.raises(ValueError, match="nearest"):
            call()


def test_discards_output_of_correct_function(capsys, caplog, recwarn):
    output_statements = """import logging, sys, warnings, IPython.display
        print(node, node.left, node.right); print(node, file=sys.stderr)
        IPython.display.display(d); warnings.warn("hm"); logging.getLogger().error("hm")
        axis = node.axis"""
    assert check_edited(PER_NODE_LINE, output_statements).message == check_edited().message
    assert (*capsys.readouterr(), caplog.text, len(recwarn)) == ("", "", "", 0)
    logging.getLogger().error("afterwards")
    assert "afterwards" in caplog.text


def test_seeds_and_restores_random_state():
    choose_randomly = define_search("return random.choice(list(walk(root))).point")
    state = random.getstate()
    first = check("nearest", choose_randomly).message
    assert random.getstate() == state
    random.random()
    assert check("nearest", choose_randomly).message == first


def test_report_is_independent_of_hash_seed():
    program = f"""
from solutions import define
from kdlesson.exercises import check
print(check("vote", define({basics.BY_COUNT!r}, "max(labels", "max(set(labels)")))
print(check("k_nearest", define({STACK_NUMPY!r}, "abs(diff)", "diff ** 2")))
print(check("nearest", lambda root, query: object()))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program],
            cwd=Path(__file__).parent,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert first == second and b"arbitrary-tie" in first


@pytest.mark.parametrize(
    "line", ["return '<script>$x$'", "raise ValueError('`<script>`')", "1 / 0  # <script>"]
)
def test_escapes_learner_text_in_html(line):
    report = check("nearest", define_search(line))
    html = report.render_html()
    assert "<script>" in report.message and "<script>" not in html and "&lt;script&gt;" in html


def test_reports_result_whose_repr_and_eq_raise():
    function = define_search(
        "class Odd:", "    __repr__ = __eq__ = lambda *_: 1 / 0", "return Odd()"
    )
    assert check("nearest", function).fault.kind == "form"


def test_report_has_collapsed_hint_and_picture():
    report = check_edited("abs(diff)", "diff ** 2")
    assert "<details><summary>A further hint</summary>" in report.render_html()
    assert report.picture().alt.startswith("The small case")


def test_removes_line_monitoring_after_call():
    function = define_search("return query")
    with limits.isolate_side_effects():
        counts = [limits.run_with_limits(function, (None, 1), 10).line_count for _ in range(2)]
    assert counts == [1, 1]
    function(None, 1)
    assert not any(
        instruction.opname.startswith("INSTRUMENTED")
        for instruction in dis.get_instructions(function, adaptive=True)
    )


@pytest.mark.parametrize(
    ("filename", "expected"),
    [
        ("cell-1", CodeOrigin.LEARNER),
        (find_exercise("nearest").solution.__code__.co_filename, CodeOrigin.LEARNER),
        (walk.__code__.co_filename, CodeOrigin.COURSE),
        (format_value.__code__.co_filename, CodeOrigin.LIBRARY),
        (limits.__file__, CodeOrigin.LIBRARY),
        (random.__file__, CodeOrigin.LIBRARY),
        (plt.__file__, CodeOrigin.LIBRARY),
    ],
    ids=["cell", "solution", "core", "formatting", "runtime", "stdlib", "installed"],
)
def test_classifies_file_by_directory(filename, expected):
    assert limits.classify_file(filename) is expected


def test_slow_first_import_does_not_count_towards_the_timeout(tmp_path, monkeypatch):
    # A library executes generated code while it loads, as for a dataclass.
    library = tmp_path / "site-packages" / "slow_library.py"
    library.parent.mkdir()
    library.write_text("import time\nfor _ in range(20):\n    exec('time.sleep(0.05)')\n")
    monkeypatch.syspath_prepend(library.parent)
    monkeypatch.setattr(limits, "TIMEOUT_SECONDS", 0.6)
    result = limits.run_with_limits(define("def f():\n    import slow_library\n"), (), 1000)
    assert result.stop_reason is None and sys.modules.pop("slow_library")
