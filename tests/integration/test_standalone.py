"""The engine's folder builds with nothing else of the project."""

import pathlib
import shutil
import subprocess

ROOT = pathlib.Path(__file__).parents[2]


def test_the_engine_links_with_only_its_hash_library(folder):
    shutil.copytree(ROOT / "maps", folder / "maps", ignore=shutil.ignore_patterns("formats"))
    for command in (
        "cmake -S maps -B build -DCMAKE_BUILD_TYPE=None",
        "cmake --build build",
        "cc -shared -Wl,--no-undefined,--whole-archive build/libyard_maps.a -Wl,--no-whole-archive"
        " -lxxhash -lm -pthread",
    ):
        subprocess.run(command.split(), cwd=folder, check=True)
