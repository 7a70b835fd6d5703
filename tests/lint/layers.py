"""Checks that includes point one way: down the layers, and round no cycle of folders or files."""

import collections
import graphlib
import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).parents[2]
ENGINE = [f"maps/{name}" for name in "base world nav kernels search hierarchy cache query".split()]
ENGINE += ["maps/crowd"]
BELOW_ENGINE = [*ENGINE, "maps/formats", "workers/protocol", "workers/replica", "workers/jobs"]
IN_PROCESS = [*BELOW_ENGINE, "workers/engine"]

# Each folder, and what it may include beside itself. A file belongs to the longest that holds it.
LAYERS = {
    **{folder: ENGINE[:place] for place, folder in enumerate(ENGINE)},
    "maps/formats": ["maps/base", "maps/world"],
    "queue": ["maps/base"],
    "workers/protocol": ENGINE,
    "workers/replica": ["maps/base", "maps/world", "workers/protocol"],
    "workers/jobs": [*ENGINE, "workers/protocol", "workers/replica"],
    "workers/engine": BELOW_ENGINE,
    "workers": [*IN_PROCESS, "queue"],
    "sdk": ["maps/base"],
    "sdk/engine": [*IN_PROCESS, "sdk"],
    "sdk/client": ["maps/base", "queue", "sdk"],
    "bake": ["maps/base", "maps/world", "maps/formats", "workers/replica"],
    "config": ["maps/base", "maps/formats"],
    "service": [*IN_PROCESS, "queue", "workers", "sdk", "sdk/engine", "sdk/client", "config"],
}


def layer_of(path):
    return max((layer for layer in LAYERS if path.startswith(layer + "/")), key=len, default=None)


def includes(root):
    """Each pair of a product file and one of the project's that it includes."""
    for file in sorted([*root.glob("*/**/*.[ch]"), *root.glob("*/**/*.cpp")]):
        source = file.relative_to(root).as_posix()
        if source.split("/")[0] in {layer.split("/")[0] for layer in LAYERS}:
            for header in re.findall(r'^#include "(.*/.*)"', file.read_text(), re.MULTILINE):
                yield source, header


def siblings(source, header):
    """The two entries of the nearest common folder that hold them. X.c and X.h count as one."""
    first, second = (re.sub(r"\.(c|h|cpp)$", "", path).split("/") for path in (source, header))
    for depth, (one, other) in enumerate(zip(first, second), 1):
        if one != other:
            return "/".join(first[:depth]), "/".join(second[:depth])
    return None


def faults(root):
    graph = collections.defaultdict(set)
    for source, header in includes(root):
        layer = layer_of(source)
        if layer is None:
            yield f"{source} is in no layer"
        elif layer_of(header) not in [layer, *LAYERS[layer]]:
            yield f"{source} includes {header}, which is not below {layer}"
        elif pair := siblings(source, header):
            graph[pair[0]].add(pair[1])
    while True:
        try:
            return graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            yield "a cycle of includes: " + " -> ".join(cycle)
            graph[cycle[0]].remove(cycle[1])


if __name__ == "__main__":
    found = list(faults(ROOT))
    sys.exit("\n".join(found) if found else 0)
