"""Findings over time, as inline SVG."""

from reports.html.markup import Markup, tag
from reports.text import clock

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 1000, 220, 40, 976, 12, 190


def plot(times: list[float], seconds: float) -> Markup:
    """A step for each of `times`, over a campaign that ran for `seconds`."""
    step = max(1, -(-len(times) // 4))
    counts = range(0, max(len(times), 1) + step, step)

    def x(time: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * time / seconds, 1)

    def y(count: int) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * count / counts[-1], 1)

    points = [(x(time), y(count)) for count, time in enumerate(times, 1)]
    line = f"M{LEFT} {BOTTOM}{''.join(f'H{left}V{top}' for left, top in points)}H{RIGHT}"
    ticks = {clock(time): x(time) for time in (seconds * fifth / 5 for fifth in range(6))}
    return tag(
        "svg.plot",
        (tag("path.grid", d=f"M{LEFT} {y(count)}H{RIGHT}") for count in counts),
        (tag("text", str(count), x=LEFT - 10, y=y(count) + 4, text_anchor="end") for count in counts),
        (tag("text", label, x=left, y=BOTTOM + 22, text_anchor="middle") for label, left in ticks.items()),
        tag("path.area", d=f"{line}V{BOTTOM}Z"),
        tag("path.curve", d=line),
        (tag("circle", cx=left, cy=top, r=3.5) for left, top in points),
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        role="img",
        aria_label="Distinct findings over time",
    )
