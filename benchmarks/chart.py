"""Draw docs/benchmarks.svg from the first table of docs/benchmarks.md."""

from __future__ import annotations

import re
from html import escape
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
WIDTH, ROW, LEFT, TOP = 720, 30, 250, 40


def ratios() -> dict[str, float]:
    table = re.findall(r"(?:^\|.*\n)+", PAGE.read_text(), re.MULTILINE)[0]
    rows = [[cell.strip(" *") for cell in line.strip("|").split("|")] for line in table.splitlines()[2:]]
    return {row[0]: float(row[6].removesuffix("x")) for row in rows}


def chart(times: dict[str, float]) -> str:
    scale = (WIDTH - LEFT - 60) / max(times.values())
    parts = [f'<text x="{LEFT}" y="24" font-weight="bold">Time to crawl Debian manuals; shorter is faster</text>']
    for number, (name, ratio) in enumerate(times.items()):
        top, length, colour = TOP + number * ROW, ratio * scale, "#9aa5a0" if number else "#1f8f68"
        parts += [
            f'<text x="{LEFT - 10}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length:.0f}" height="20" rx="3" fill="{colour}"/>',
            f'<text x="{LEFT + length + 8:.0f}" y="{top + 15}">{ratio:g}x</text>',
        ]
    size = f'width="{WIDTH}" height="{TOP + len(times) * ROW + 6}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14" fill="#1c2421">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"])


if __name__ == "__main__":
    PAGE.with_suffix(".svg").write_text(chart(ratios()))
