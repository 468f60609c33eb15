"""Run us beside the peers, and write the tables into docs/performance.md: python -m benchmarks [SECTION ...]

Each section is a module here with a function `table`, and runs in a process of its own.
"""

import argparse
import os
import re
import sys
import time
from pathlib import Path

from .tables import compile_kernels, in_new_process, table_of

SECTIONS = ("avoidance", "step", "length", "world", "start", "behaviour", "bake", "retake")
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def with_table(page: str, section: str, table: str) -> str:
    start, end = f"<!-- {section} -->", f"<!-- end of {section} -->"
    between = re.compile(f"{start}.*?{end}", re.DOTALL)
    if not between.search(page):
        raise ValueError(f"{PAGE} lacks the lines {start} and {end}")
    return between.sub(lambda _: f"{start}\n\n{table.strip()}\n\n{end}", page)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; all if none")
    parser.add_argument("--print-only", action="store_true", help="leave the page as it is")
    options = parser.parse_args()
    if unknown := [section for section in options.sections if section not in SECTIONS]:
        parser.error(f"there is no section '{unknown[0]}'. Choose from {', '.join(SECTIONS)}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, which would count as our time
    compile_kernels()
    for section in options.sections or SECTIONS:
        began, table = time.perf_counter(), in_new_process(table_of, section)
        print(f"{section}, in {time.perf_counter() - began:.0f} s", file=sys.stderr)
        print(table, end="\n\n", flush=True)
        if not options.print_only:
            PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8"), section, table), encoding="utf-8")


if __name__ == "__main__":
    main()
