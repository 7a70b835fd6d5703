/* Between heights and floors, in a world that has heights. Points are in the plane, and heights in
 * the game's units.
 *
 * A position belongs to the ground under it, unless it is in the top quarter of the space up to the
 * next ground. If there is none under it, it belongs to the lowest above. A cell within two of its
 * own takes it instead if that is a ledge, over twice as far above or below that ground as it is
 * away, and the position is four times as near to its height. Terrain plays no part: a wall that
 * has a height keeps a position on its floor. Workers replay stored edits, so this must never
 * change. */
#pragma once
#include "maps/base/absolute_point.h"
#include "maps/world/snapshot.h"

/* How far a position is from some ground. Its distance under that counts three times. */
static inline double yard_ground_miss(double position, double ground)
{
    return position >= ground ? position - ground : 3 * (ground - position);
}

/* Sets *ground to the cell that a position belongs to, given the one that it is over. False if no
 * cell within two has ground. */
bool yard_ground_find(const yard_snapshot *world, yard_point point, yard_absolute_cell over,
                      double height, yard_absolute_cell *ground);

/* Whether a cell of the world has terrain 0. */
bool yard_ground_is_wall(const yard_snapshot *world, yard_absolute_cell cell);

/* For queries: the point on the floor of that ground, or else of some ground further away. If
 * `may_move`, and its cell on that floor has other ground, it is moved into the cell found. */
yard_absolute_point yard_ground_place(const yard_snapshot *world, yard_point point, double height,
                                      bool may_move);

/* If the point is in a wall that has a height, moves it to the nearest ground at about that height
 * within 12 cells. The nearest on its own floor may be far higher, as on top of a solid stair. It
 * adds the time that it takes to *ns. */
yard_absolute_point yard_ground_beside_wall(const yard_snapshot *world, yard_absolute_point point,
                                            size_t *ns);

/* What finding or placing takes at most, for yard_meter. */
static inline size_t yard_ground_ns(const yard_snapshot *world)
{
    return 300 * (size_t)yard_snapshot_floors(world);
}

/* As yard_height_between, for a point on one of the world's floors. */
double yard_ground_height(const yard_snapshot *world, yard_absolute_point point, double hint);

/* Where there is no ground: the height of some that is near on the same floor, or else 0. */
double yard_ground_height_near(const yard_snapshot *world, yard_absolute_point point);

/* Writes the heights of a row of the world's cells, with NaN for no ground. */
void yard_ground_read(const yard_snapshot *world, yard_absolute_cell first, int32_t count,
                      float *heights);
