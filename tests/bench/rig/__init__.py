"""What the benchmarks of the real program share: a private service, its clients and a map."""

import pathlib
import sys

sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "integration"))  # for `harness`
