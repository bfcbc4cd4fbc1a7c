"""Redraw the tutorial's pictures by running its own code: `python -m scripts.tutorial_pictures`."""

import re
from contextlib import chdir
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"


def main() -> None:
    text = (DOCS / "tutorial.md").read_text("utf-8")
    with chdir(DOCS / "tutorial"):
        exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})


if __name__ == "__main__":
    main()
