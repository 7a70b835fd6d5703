/* A run path as a list of cells. */
#pragma once
#include "maps/query/path/types.h"
#include "maps/query/path_scratch.h"

/* Sets the path's points and links from scratch->runs: every cell, or else the ends, the turns and
 * the first cell of each new floor. False if memory ran out. */
bool yard_output_cells(yard_path_scratch *scratch, const yard_nav_grid *nav, bool every_cell,
                       yard_cell start, yard_path *path);
