"""Draws docs/performance.svg from the first table of docs/performance.md."""

import html
import itertools
import math
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/performance.md"
WIDTH, ROW, LEFT, RIGHT = 860, 26, 450, 810
TICKS = (0.25, 0.5, 1, 2, 5, 10, 20, 50, 100)


def across(ratio: float) -> float:
    return LEFT + (RIGHT - LEFT) * math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{html.escape(words)}</text>'


def main() -> None:
    lines = itertools.dropwhile(lambda line: not line.startswith("|"), PAGE.read_text().splitlines())
    _, _, *rows = (line.strip("| ").split(" | ") for line in itertools.takewhile(bool, lines))
    bottom = ROW * len(rows) + 8
    marks = ['<rect width="100%" height="100%" fill="white"/>']
    for tick in TICKS:
        marks.append(f'<path d="M{across(tick):.0f} 4V{bottom}" stroke="{"black" if tick == 1 else "#ddd"}"/>')
        marks.append(text(across(tick), bottom + 16, "middle", str(tick)))
    for place, (job, peer, *_, ratio) in enumerate(rows):
        y = 20 + ROW * place
        start, end = sorted([across(1), across(float(ratio))])
        colour = "#0072b2" if float(ratio) >= 1 else "#d55e00"
        marks.append(f'<path d="M{start:.0f} {y}H{end:.0f}" stroke="{colour}" stroke-width="16"/>')
        marks += [text(LEFT - 8, y + 4, "end", f"{job} ({peer})"), text(end + 5, y + 4, "start", ratio)]
    marks.append(text((LEFT + RIGHT) / 2, bottom + 38, "middle", "Times as fast as the peer"))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 48}" font-family="sans-serif" font-size="13">'
    PAGE.with_suffix(".svg").write_text("\n".join([opening, *marks, "</svg>\n"]))


if __name__ == "__main__":
    main()
