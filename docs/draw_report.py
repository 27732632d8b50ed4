"""Regenerates `report.svg`, the README's picture, from a real campaign: python docs/draw_report.py"""

import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.terminal_theme import TerminalTheme

from corpus.folder import read_results
from reports.overview import Overview
from reports.terminal.console import make_console
from reports.terminal.finding import finding_view
from reports.terminal.overview import findings_view

FLAGS = ["--tool", "mlir-opt-22", "--time", "20s"]
COLOURS = ["101419", "ff8085", "62d089", "e5b454", "7db1ff", "c9a2ff", "63cddd", "e3e8ee"]


def main():
    with TemporaryDirectory() as scratch, chdir(scratch):
        subprocess.run([Path(sys.executable).with_name("irfuzz"), "run", *FLAGS], stdout=subprocess.DEVNULL)
        overview = Overview(read_results(Path("irfuzz-out")))
    wrong_values = [
        entry
        for entry in overview.entries
        if (witness := entry.finding.reproducer.problem.witness) and witness.symptom == "value"
        if not entry.finding.lossy
    ]
    shortest = min(
        wrong_values, key=lambda entry: len(entry.finding.reproducer.before + entry.finding.reproducer.after)
    )

    os.environ.pop("NO_COLOR", None)
    os.environ |= {"COLUMNS": "100", "FORCE_COLOR": "1"}
    console = make_console()
    console.record = True
    for part in (*finding_view(shortest), *findings_view(overview)):
        console.print(part)
    palette = [tuple(bytes.fromhex(colour)) for colour in COLOURS]
    theme = TerminalTheme(palette[0], palette[-1], palette)
    picture = console.export_svg(title=" ".join(["irfuzz run", *FLAGS]), theme=theme)
    offline = re.sub(r"@font-face \{.*?\}\s*", "", picture, flags=re.DOTALL)
    Path(__file__).with_name("report.svg").write_text(offline)


if __name__ == "__main__":
    main()
