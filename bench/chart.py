"""Draw the median times as a small SVG bar chart."""

from collections.abc import Iterator
from html import escape

from results import Measure, Results

MEASURES = ("orders", "merge", "days", "events", "csv", "parquet")
BARS = {
    "dlt": ("dlt", "#8c959f"),
    "sql": ("DuckDB SQL", "#c98a1b"),
    "stowline": ("Stowline", "#2f81f7"),
}
# The chart brings its own background, as an image cannot know the colour of its page. It follows
# the reader's theme where the browser tells it, and is legible either way.
STYLE = (
    "text{font:12px system-ui,sans-serif;fill:#1f2328}.title{font-weight:600}"
    ".card{fill:#f6f8fa;stroke:#8c959f}"
    "@media(prefers-color-scheme:dark){text{fill:#e6edf3}.card{fill:#161b22}}"
)
MARGIN, PANEL_WIDTH, PANEL_HEIGHT = 16, 350, 88
LABEL_WIDTH, LONGEST_BAR, ROW_HEIGHT = 84, 196, 18


def draw(results: Results) -> str:
    measures = [results.measures[name] for name in MEASURES if name in results.measures]
    width = 2 * (MARGIN + PANEL_WIDTH)
    height = 2 * MARGIN + (len(measures) + 1) // 2 * PANEL_HEIGHT + 12
    caption = f"Median seconds to load into DuckDB, on {results.cores} cores. Shorter is faster."
    caption += " Each panel has its own scale."
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" role="img">',
        f"<title>{caption}</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="card" x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="6"/>',
    ]
    for number, measure in enumerate(measures):
        row, column = divmod(number, 2)
        lines += _panel(measure, MARGIN + column * PANEL_WIDTH, MARGIN + row * PANEL_HEIGHT)
    lines += [f'<text x="{MARGIN}" y="{height - MARGIN}">{caption}</text>', "</svg>", ""]
    return "\n".join(lines)


def _panel(measure: Measure, left: int, top: int) -> Iterator[str]:
    title = f"{measure.title}, {measure.input_bytes / 1e6:.0f} MB"
    yield f'<text class="title" x="{left}" y="{top + 12}">{escape(title)}</text>'
    times = {name: measure.seconds(name) for name in BARS if name in measure.trials}
    for row, (name, seconds) in enumerate(times.items()):
        label, colour = BARS[name]
        x, y = left + LABEL_WIDTH, top + 20 + row * ROW_HEIGHT
        length = max(1, round(LONGEST_BAR * seconds / max(times.values())))
        yield f'<text x="{left}" y="{y + 11}">{label}</text>'
        yield f'<rect x="{x}" y="{y}" width="{length}" height="13" rx="2" fill="{colour}"/>'
        yield f'<text x="{x + length + 6}" y="{y + 11}">{seconds:.1f} s</text>'
