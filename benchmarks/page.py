"""Write a run's tables into docs/performance.md, and draw its chart."""

import platform
import re
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

from benchmarks.chart import chart
from benchmarks.harness import Result
from sprue.core.workers import core_count

BENCHMARKS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
CHART = PAGE.parent / "images" / "performance.svg"
_REGION = re.compile(r"(<!-- generated: (\w+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)


def table(results: Iterable[Result]) -> str:
    """Return a Markdown table with a row for each result."""
    lines = ["| Work | Result | Measured |\n|---|---|---|\n"]
    for result in results:
        figure = f"{result.ratio:.3g}" if result.ratio < 1000 else f"{result.ratio:,.0f}"
        lines.append(f"| {result.work} | {figure}× {result.meaning} | {result.detail} |\n")
    return "".join(lines)


def machine() -> str:
    """Return a Markdown table of this computer and its software."""
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    features = get_host_cpu_features()
    vectors = "AVX-512" if features.get("avx512f") else "AVX2" if features.get("avx2") else "no AVX2"
    return (
        "| | |\n|---|---|\n"
        f"| Machine | {core_count()} cores of the type `{get_host_cpu_name()}`, with {vectors} |\n"
        f"| Software | {platform.system()}, Python {platform.python_version()}, "
        f"NumPy {version('numpy')}, Numba {version('numba')} |\n"
        f"| Peers | Panda3D {version('panda3d')}, assimp {version('cmeel-assimp')}, Mesa's llvmpipe |\n"
    )


def with_tables(text: str, tables: Mapping[str, str]) -> str:
    """Return a page's text with these tables in the generated regions of their names."""
    return _REGION.sub(lambda m: m[1] + (f"\n{tables[m[2]]}\n" if m[2] in tables else m[3]) + m[4], text)


def write(tables: Mapping[str, str]) -> None:
    """Put the tables into the page, and draw the chart again."""
    text = with_tables(PAGE.read_text("utf-8"), tables)
    PAGE.write_text(text, "utf-8", newline="\n")
    CHART.write_text(chart(text), "utf-8", newline="\n")
