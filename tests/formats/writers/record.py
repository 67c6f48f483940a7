"""Records what the writers that the tests do not install make of each specimen.

Run `python tests/formats/writers/record.py` with cplex, docplex, xpress and PuLP 3 installed, and
with cbc, glpsol and lp_solve on the path.
"""

import gzip
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[2]))

from formats.writers import libraries, programs
from formats.writers.specimens import SPECIMENS

WRITERS = {
    "cplex": libraries.cplex,
    "docplex": libraries.docplex,
    "xpress": libraries.xpress,
    "pulp-3": libraries.pulp,
    "cbc": programs.cbc,
    "glpk": programs.glpk,
    "lp_solve": programs.lp_solve,
}


def _files(write, specimen):
    """Return each file's text, as Latin-1 so that any bytes survive."""
    with TemporaryDirectory() as folder:
        write(specimen, Path(folder))
        return {
            path.name.removesuffix(".gz"): (gzip.decompress if path.suffix == ".gz" else bytes)(
                path.read_bytes()
            ).decode("latin-1")
            for path in sorted(Path(folder).iterdir())
        }


if __name__ == "__main__":
    for name, write in WRITERS.items():
        # The programs take their model from free MPS, where a name cannot hold a space.
        labels = [key for key in SPECIMENS if key != "spaces" or name not in vars(programs)]
        recorded = {label: _files(write, SPECIMENS[label]) for label in labels}
        path = Path(__file__).parents[2] / "data/writers" / f"{name}.json"
        path.write_text(json.dumps(recorded, indent=1) + "\n")
