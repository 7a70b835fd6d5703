/* The triangles and the agent that Recast is given: those that Pathyard has for the same file. */
#pragma once
#include "maps/formats/types.h"
#include "tests/bench/detour/navmesh.h"

/* From a mesh with y up, or else from the free cells of `map`, which is what the file was read as.
 * A flat map's agent is a point, as Recast cannot wear away half a cell. Free its `triangles`. */
level level_read(const char *path, yard_map_flags flags, const yard_map *map);
