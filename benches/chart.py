"""Draws compile speed against the speed of the code, as SVG."""

import math
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 640, 380
LEFT, RIGHT, TOP, BOTTOM = 76, 600, 24, 324
LABEL_WIDTH = 80
OWN_COLOUR, OTHER_COLOUR, GRID_COLOUR = "#0b62c4", "#555", "#ddd"


@dataclass(frozen=True)
class Point:
    """Both speeds are ratios to llc -O2."""

    name: str
    compile_speed: float
    code_speed: float


def text(x: float, y: float, words: str, attributes: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{GRID_COLOUR}"/>'


def draw(points: list[Point]) -> str:
    """Compile speed is on a logarithmic axis."""
    slowest = min(point.compile_speed for point in points) / 1.6
    fastest = max(point.compile_speed for point in points) * 1.6
    best = max(point.code_speed for point in points) * 1.2

    def x(speed: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(speed / slowest) / math.log(fastest / slowest)

    def y(speed: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * speed / best

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for tick in (tick for tick in (1, 2, 5, 10, 20, 50, 100, 200) if slowest <= tick <= fastest):
        parts += [line(x(tick), TOP, x(tick), BOTTOM), text(x(tick), BOTTOM + 18, f"{tick}×")]
    for level in (step / 4 for step in range(int(best * 4) + 1)):
        parts.append(line(LEFT, y(level), RIGHT, y(level)))
        parts.append(text(LEFT - 8, y(level) + 4, f"{level:g}×", 'text-anchor="end"'))
    parts.append(text((LEFT + RIGHT) / 2, HEIGHT - 12, "Compile speed, relative to llc -O2"))
    upright = 'text-anchor="middle" transform="rotate(-90)"'
    parts.append(text(-(TOP + BOTTOM) / 2, 16, "Speed of the code, relative to llc -O2", upright))
    for point in points:
        colour = OWN_COLOUR if point.name.startswith("cairn") else OTHER_COLOUR
        across, down = x(point.compile_speed), y(point.code_speed)
        parts.append(f'<circle cx="{across:.0f}" cy="{down:.0f}" r="6" fill="{colour}"/>')
        # Of two points that lie close together, the lower has its label below it.
        neighbours = [other for other in points if abs(x(other.compile_speed) - across) < LABEL_WIDTH]
        shift = 22 if any(0 < down - y(other.code_speed) < 30 for other in neighbours) else -12
        style = f'text-anchor="middle" font-weight="bold" fill="{colour}"'
        parts.append(text(across, down + shift, point.name, style))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" style="font: 13px sans-serif">'
    return "\n".join([head, *parts, "</svg>\n"])
