/* The state lattice near one stretch of a path, searched by dynamic programming. No way that is
 * tried goes back across a family of parallel *lines* of cells. So each line's costs follow from
 * those of the line before, with no queue, at a few nanoseconds a cell. The *band* is the cells
 * that are searched. A ramp counts as a fence. */
#pragma once
#include "maps/base/distance.h"
#include "maps/nav/compass.h"
#include "maps/nav/run_path.h"

enum {
    YARD_MAX_STRETCH_STEPS = 512,
    YARD_MAX_BAND_REACH = 48,
};

/* Lines run along `across`, and a step on `ahead` leads to the next. */
typedef struct {
    unsigned across, ahead;
} yard_band_axes;

/* There is one for each straight bearing, which `across` must be. */
static inline yard_band_axes yard_band_axes_of(const yard_nav_grid *nav, unsigned across)
{
    return (yard_band_axes){across, yard_nav_is_hex(nav)
                                        ? yard_compass_turned(yard_compass_of(nav), across, 1)
                                        : (across + 2) % YARD_DIRECTIONS};
}

/* How far a step goes: x along the lines, and y from one to the next. */
static inline yard_cell yard_band_step(yard_band_axes axes, unsigned bearing)
{
    const yard_cell step = yard_step(bearing);
    const yard_cell across = yard_step(axes.across);
    const yard_cell ahead = yard_step(axes.ahead);
    return (yard_cell){step.x * ahead.y - step.y * ahead.x, across.x * step.y - across.y * step.x};
}

typedef struct {
    yard_cell from;
    const yard_run *runs; /* last first; on one floor, and with no link */
    size_t count;
    unsigned before, after; /* the bearings of the runs beside it, or YARD_LINK_EDGE */
    yard_band_axes axes;
    int32_t reach; /* of the band, to either side */
    yard_fixed_cost turn_cost;
} yard_stretch;

typedef struct yard_band yard_band; /* scratch */

/* NULL if memory ran out. */
yard_band *yard_band_create(void);
/* Accepts NULL. */
void yard_band_destroy(yard_band *band);

/* Where it ends, from its start, as yard_band_step counts. */
yard_cell yard_stretch_offset(const yard_stretch *stretch, yard_band_axes axes);

/* The best way in the band between the stretch's ends, last run first, with turns counted. The
 * stretch must end on a later line. If it goes back on the way, the result may be worse than it, or
 * have no runs; otherwise only by rounding. It is valid until the next search. NULL if it was
 * stopped or memory ran out. */
const yard_run_path *yard_band_search(yard_band *band, const yard_nav_grid *nav,
                                      const yard_stretch *stretch, yard_stop stop);
