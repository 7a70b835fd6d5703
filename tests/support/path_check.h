/* Judges a path by walking it over a plain grid. */
#pragma once
#include "maps/query/path/path.h"
#include "tests/support/grid.h"

typedef struct {
    const char *fault; /* NULL if the path is sound */
    double cost;       /* of the steps walked */
    uint64_t
        cells_hash; /* a hash of the cells walked: equal for a path's cells and its waypoints */
} path_verdict;

/* Sound means: it joins the query's cells by legal steps; its points are every cell, or exactly
 * the ends and the turning points, as the query asked; and its cost is the true one to 0.01%, or
 * exactly if it has no diagonal. */
path_verdict path_check(const grid *map, const yard_path_query *query, const yard_path *path);

/* Equal for two results only if they are the same to the last bit. */
uint64_t path_fingerprint(yard_status status, const yard_path *path);
