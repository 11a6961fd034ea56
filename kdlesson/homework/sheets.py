"""Printable by-hand problems: one page for each student id, and a matching answer key."""

import secrets
import shlex
from datetime import datetime
from html import escape
from pathlib import Path

from kdlesson.build import Node
from kdlesson.exercises.trees import levels
from kdlesson.figures import draw_search, draw_tree, style, tree_text
from kdlesson.figures.artists import add_line
from kdlesson.figures.panels import TREE_LEGEND, TreePicture
from kdlesson.figures.picture import Picture
from kdlesson.files import write_file_atomically
from kdlesson.formatting.html import render_image, render_page
from kdlesson.formatting.numbers import format_point
from kdlesson.formatting.trace_table import render_trace_table
from kdlesson.geometry import Point
from kdlesson.homework.by_hand import MAX_COORDINATE, points_to_build, search_to_trace
from kdlesson.tree import KDTree

CSS = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 48rem; margin: 1rem auto; }
section + section { break-before: page; }
img { width: 100%; }
section:has(table) img { max-height: 3.8in; object-fit: contain; }
section:has(table) p { margin: .3em 0; }
table { font-size: 12px; line-height: 1.2; }
td, th { padding: 0 .5em; vertical-align: top; white-space: nowrap; }
td:last-child { white-space: normal; }
"""


def draw_problem(tree: KDTree, query: Point) -> Picture:
    """Draw `tree` and `query`, without any step of the search."""
    alt = f"A kd-tree of {tree.n} points, and the query {format_point(query)}"
    picture = TreePicture(tree.root, [query], alt, {"query": style.QUERY} | TREE_LEGEND)
    add_line(picture.plane, style.QUERY, [query])
    return picture


def render_tree_image(picture: Picture, root: Node) -> str:
    return render_image(picture.render(), f"{picture.alt}. {tree_text(root)}")


def format_point_list(points: list[Point]) -> str:
    return " ".join(map(format_point, points)).replace(", ", ",&nbsp;")


def render_grid() -> str:
    lines = "".join(
        f"M{i} 0V{MAX_COORDINATE}M0 {i}H{MAX_COORDINATE}" for i in range(MAX_COORDINATE + 1)
    )
    tick_labels = "".join(
        f'<text x="{i}" y="{MAX_COORDINATE + 1}">{i}</text>'
        f'<text x="-0.8" y="{MAX_COORDINATE - i + 0.3}">{i}</text>'
        for i in range(0, MAX_COORDINATE + 1, 5)
    )
    return (
        f'<svg viewBox="-2 -1 {MAX_COORDINATE + 3} {MAX_COORDINATE + 3}" width="400" '
        'font-size="0.7" text-anchor="middle">'
        f'<path d="{lines}" stroke="#bbb" stroke-width="0.04"/>{tick_labels}</svg>'
    )


def render_build_pages(seed: str) -> tuple[str, str]:
    """Return the HTML of the problem and of the key for the build by hand."""
    points = points_to_build(seed)
    root = KDTree(points).root
    task = (
        "<p>Build the kd-tree of these points. Split on x at the root, then on y, and so on in "
        "turn. Take the upper median: of n points in order, the one at position n // 2, counting "
        "from 0. Draw the splits on the grid, and the tree below it.</p>"
        f"<p>{format_point_list(points)}</p>"
    )
    rows = "<br>".join(
        f"Depth {depth}: {format_point_list(row)}" for depth, row in enumerate(levels(root))
    )
    return task + render_grid(), f"{task}{render_tree_image(draw_tree(root), root)}<p>{rows}</p>"


def render_search_pages(seed: str) -> tuple[str, str]:
    """Return the HTML of the problem and of the key for the search by hand."""
    tree, query = search_to_trace(seed)
    trace = tree.trace(query)
    task = (
        f"<p>Search this tree for the point nearest to {format_point(query)}: compute the distance "
        "to the node's point, search its near subtree, and then its far subtree only if gap &lt; "
        "radius. The gap is the query's distance to the node's split, and the radius is the "
        "smallest distance so far. List the points that you visit, in order, and the root of each "
        "non-empty subtree that you prune.</p>"
    )
    answer = "<p>Visited: {}</p><p>Pruned: {}</p>"
    return (
        task + render_tree_image(draw_problem(tree, query), tree.root) + answer.format("", ""),
        task
        + render_tree_image(draw_search(trace), tree.root)
        + answer.format(format_point_list(trace.measured), format_point_list(trace.pruned))
        + render_trace_table(trace),
    )


def write_sheets(
    assignment: str, ids: list[str], output_directory: Path, seed: str | None = None
) -> list[Path]:
    """Write the problems and the key for `ids` to `output_directory`, and return both paths.

    The default `seed` is a new secret one. An empty `seed` gives each id its homework problem.
    """
    render_pages = {"hw1_build": render_build_pages, "hw2_search": render_search_pages}[assignment]
    seed = secrets.token_hex(8) if seed is None else seed
    # The next run replaces the key, so this log is then the only record of the seed.
    log_path = output_directory / "seeds.txt"
    log = log_path.read_bytes() if log_path.exists() else b""
    command = shlex.join(["kdlesson", "sheets", assignment, *ids, f"--seed={seed}"])
    write_file_atomically(log_path, log + f"{datetime.now():%F %R}  {command}\n".encode())
    problem_pages, key_pages = zip(*(render_pages(f"{seed} {each}") for each in ids))
    paths = []
    for kind, heading, header, pages in (
        ("problems", "By hand", f"Name: {'_' * 40}", problem_pages),
        ("key", "Key", f"Seed: <code>{escape(seed) or '(empty)'}</code>", key_pages),
    ):
        sections = "\n".join(
            f"<section><h2>{heading}: {escape(student_id)}</h2><p>{header}</p>{page}</section>"
            for student_id, page in zip(ids, pages)
        )
        paths.append(output_directory / f"{assignment}-{kind}.html")
        write_file_atomically(paths[-1], render_page(f"{assignment}: {kind}", CSS, sections))
    return paths
