/* Pulls a path tight. The hierarchy's paths bend to pass through portals; this takes the bends
 * out wherever that is allowed and no more expensive. */
#pragma once
#include "maps/nav/grid.h"
#include "maps/nav/run_path.h"

/* Takes directions, and leaves bearings. `spare` is scratch. */
void yard_straighten(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                     yard_run_path *spare);

/* The same for a path from the hierarchy. It may pass over rough ground away from the path's
 * ends: portals there lie on the cheap ways through, and bends are slow to fixed-point cost. */
void yard_straighten_unpacked(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                              yard_run_path *spare);
