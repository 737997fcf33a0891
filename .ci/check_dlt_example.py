"""Run the program on dlt's page about replacing days, with only its import lines changed."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

STARTS_AFTER = "Full source code\n"
ENDS_BEFORE = "Partition pruning on BigQuery\n"
# The page's own assertions are the check. This shows that they were reached, and not through dlt.
EPILOGUE = """
import sys
assert "dlt" not in sys.modules and counts
"""


def program_in(page: str) -> str:
    program = page.split(STARTS_AFTER)[1].split(ENDS_BEFORE)[0]
    program = re.sub(r"^import dlt$", "import stowline.dlt as dlt", program, flags=re.MULTILINE)
    return re.sub(r"^from dlt\b", "from stowline.dlt", program, flags=re.MULTILINE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    program = program_in(parser.parse_args().page.read_text("utf-8"))
    package_folder = Path(__file__).resolve().parent.parent / "python"
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "replace_days.py")
        script.write_text(program + EPILOGUE, "utf-8")
        environment = {**os.environ, "PYTHONPATH": str(package_folder), "XDG_STATE_HOME": folder}
        return subprocess.run([sys.executable, script], cwd=folder, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
