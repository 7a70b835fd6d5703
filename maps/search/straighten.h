/* Pulls a grid path tight while keeping it on the grid: a peephole optimiser over straight runs.
 * The hierarchy's paths bend to pass through portals, and exact paths can be staircases. Three
 * rewrites apply wherever they are allowed and cost no more: cutting a corner with a new middle
 * run, sliding the middle run of a U-shaped bend inwards, and swapping two runs to merge the steps
 * of a staircase. The path's ends and links stay where they are. */
#pragma once
#include "maps/nav/grid.h"
#include "maps/nav/run_path.h"

/* Takes directions, and leaves bearings. `spare` is scratch. False if it was stopped or memory ran
 * out. */
bool yard_straighten(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                     yard_run_path *spare, yard_stop stop);

/* The same, but quicker, for a shortest path, in which only staircases can be improved. */
bool yard_straighten_shortest(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                              yard_run_path *spare, yard_stop stop);

/* The same for a path from the hierarchy. It may skip uneven tiles away from the path's ends:
 * portals there lie on the cheap ways already, and bends are slow to cost. */
bool yard_straighten_unpacked(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                              yard_run_path *spare, yard_stop stop);
