#include "maps/search/ramp_view.h"

#include <stdlib.h>

#include "maps/search/floor_distance.h"
#include "maps/search/sector.h"

enum { BEAM_NS = 80, LINE_NS = 30 };

/* Beams overlap the next sectors by this slope, so that a sector's own edges need no test. */
static const double overlap = 0.01;

/* Lines that have entered a cell of the ring in hand. */
typedef struct {
    yard_slopes slopes;
    int32_t place, climb; /* from the viewpoint's floor */
    /* The number of its last crossing of a ramp. The line between two beams that have crossed
     * apart may have passed the ends of both ramps, so those are never joined. */
    uint32_t crossing;
} beam;

typedef YARD_ARRAY(beam) beam_list;

typedef struct {
    const yard_nav_grid *nav;
    yard_obstacles *obstacles; /* or NULL */
    yard_viewpoint viewpoint;
    int64_t gap;
    yard_cell_visitor visit;
    void *context;
    yard_stop stop;

    yard_rect box;
    yard_sector sector;
    yard_slopes first; /* those of the sector that are traced */
    int32_t ring;
    uint32_t crossings;
    beam_list beams, next; /* by slope */
} tracer;

static bool is_thin(const tracer *work, yard_slopes slopes)
{
    return slopes.high - slopes.low <= 4 * work->sector.doubt;
}

static bool add_to_next_ring(tracer *work, beam added)
{
    const double near = added.slopes.low - 8 * work->sector.doubt;
    for (size_t i = work->next.count; i-- > 0 && work->next.items[i].slopes.high >= near;) {
        beam *known = &work->next.items[i];
        if (known->place != added.place || known->climb != added.climb ||
            known->slopes.high < added.slopes.low || known->slopes.low > added.slopes.high)
            continue;
        if (is_thin(work, known->slopes))
            known->crossing = added.crossing;
        if (known->crossing == added.crossing || is_thin(work, added.slopes)) {
            known->slopes = (yard_slopes){fmin(known->slopes.low, added.slopes.low),
                                          fmax(known->slopes.high, added.slopes.high)};
            return true;
        }
    }
    return YARD_PUSH(work->next, added);
}

/* `above` is the beam's cell, but on the viewpoint's floor. */
static bool visit_centre(tracer *work, beam lines, yard_cell above)
{
    const yard_sector *sector = &work->sector;
    const double depth = work->ring - sector->eye.x;
    if (depth <= 0 || (!work->obstacles && lines.climb == 0) || !yard_rect_holds(work->box, above))
        return true;
    const double slope = (lines.place - sector->eye.y) / depth;
    if (slope < fmax(lines.slopes.low, -sector->doubt) ||
        slope > fmin(lines.slopes.high, 1 + sector->doubt) ||
        yard_gap(sector->grid, work->viewpoint.cell, above) > work->gap)
        return true;
    const yard_cell cell = yard_cell_raised(work->nav->floors, above, lines.climb);
    if (slope <= lines.slopes.low + 8 * sector->doubt ||
        slope >= lines.slopes.high - 8 * sector->doubt) {
        yard_meter_only(work->stop, (size_t)work->ring * LINE_NS);
        if (work->obstacles ? !yard_viewpoint_sees(work->obstacles, work->viewpoint, cell)
                            : !yard_viewpoint_has_in_range(work->nav, work->viewpoint, cell))
            return true;
    }
    return work->visit(work->context, cell);
}

/* Keeps the lines that leave their cell by one of its sides. False if there are none. */
static bool narrow_to_side(const tracer *work, beam *lines, int side)
{
    const yard_sector *sector = &work->sector;
    const yard_cell *corners = &sector->shape->corners[side];
    const yard_point lower = yard_sector_corner(sector, work->ring, lines->place, corners[0]);
    const yard_point upper = yard_sector_corner(sector, work->ring, lines->place, corners[1]);
    if ((lower.x <= 0 && upper.x <= 0) || yard_cross(lower, upper) < 1e-9)
        return false;
    const yard_slopes through = yard_slopes_between(lower, upper);
    lines->slopes = (yard_slopes){fmax(lines->slopes.low, through.low - sector->doubt),
                                  fmin(lines->slopes.high, through.high + sector->doubt)};
    return lines->slopes.low <= lines->slopes.high;
}

static bool trace(tracer *work, beam lines)
{
    const yard_nav_grid *nav = work->nav;
    const yard_cell_outline *shape = work->sector.shape;
    const yard_cell above = yard_sector_cell(&work->sector, work->ring, lines.place);
    const yard_cell cell = yard_cell_raised(nav->floors, above, lines.climb);
    if (work->ring != 0 || lines.place != 0) {
        if (!yard_rect_holds(yard_rect_grown(work->box, 1), above) ||
            (work->obstacles && !yard_obstacles_is_free(work->obstacles, cell)))
            return true;
        if (!visit_centre(work, lines, above))
            return false;
    }
    /* The sides that do not face the ring before, by slope. */
    for (int turn = -1; turn < shape->sides / 2; turn++) {
        const int side = turn < 0 ? shape->sides - 1 : turn;
        const yard_cell step = shape->neighbours[side];
        beam part = lines;
        if (!narrow_to_side(work, &part, side))
            continue;
        part.place += step.y;
        const yard_cell faced = yard_sector_cell(&work->sector, work->ring + step.x, part.place);
        const unsigned direction =
            yard_direction_of((yard_cell){faced.x - above.x, faced.y - above.y});
        yard_cell beyond = cell;
        if (work->obstacles ? !yard_obstacles_cross(work->obstacles, &beyond, direction)
                            : !yard_nav_cross(nav, &beyond, direction))
            continue;
        if (!yard_cell_equal(beyond, yard_cell_moved(cell, direction, 1))) {
            part.climb = (beyond.y - faced.y) / nav->floors.pitch;
            part.crossing = ++work->crossings;
        }
        if (!(step.x ? add_to_next_ring(work, part) : trace(work, part)))
            return false;
    }
    return true;
}

/* Widens `first` to the lines that can pass this cell. */
static bool note_ramp(void *context, yard_cell from, const yard_ramp_step *step)
{
    tracer *work = context;
    const yard_cell offset = yard_grid_offset(work->sector.grid, work->viewpoint.cell, from);
    const yard_point at = yard_point_minus(
        yard_sector_steps(&work->sector, (yard_point){offset.x, offset.y}), work->sector.eye);
    if (step->climb == YARD_CLOSED_SIDE || at.x <= -1 || at.y <= -1 || at.y >= at.x + 2)
        return true;
    work->first.low = fmin(work->first.low, at.y > 1 ? (at.y - 1) / (at.x + 1) : -overlap);
    work->first.high =
        fmax(work->first.high, at.x > at.y + 2 ? (at.y + 1) / (at.x - 1) : 1 + overlap);
    return work->first.low > -overlap || work->first.high < 1 + overlap;
}

static bool trace_sector(tracer *work)
{
    work->first = work->obstacles ? (yard_slopes){-overlap, 1 + overlap} : (yard_slopes){1, 0};
    if (!work->obstacles)
        yard_nav_each_ramp(work->nav, work->box, note_ramp, work);
    work->next.count = 0;
    bool ok =
        work->first.low > work->first.high || YARD_PUSH(work->next, (beam){.slopes = work->first});
    for (work->ring = 0;
         ok && work->next.count > 0 && (int64_t)work->ring * work->ring <= work->gap;
         work->ring++) {
        const beam_list done = work->beams;
        work->beams = work->next;
        work->next = done;
        work->next.count = 0;
        for (size_t i = 0; ok && i < work->beams.count; i++)
            ok = trace(work, work->beams.items[i]);
        ok = ok && yard_meter(work->stop, work->beams.count * BEAM_NS);
    }
    return ok;
}

static bool trace_all(tracer *work)
{
    const yard_grid grid = work->nav->layout;
    /* An eye on a side of its cell would see that side edge on. */
    const yard_viewpoint inside = {work->viewpoint.cell,
                                   yard_point_times(work->viewpoint.offset, 1 - 1e-7)};
    bool ok = true;
    for (unsigned number = 0; ok && number < yard_sector_count(grid); number++) {
        work->sector = yard_sector_of(grid, inside, number);
        ok = trace_sector(work);
    }
    free(work->beams.items);
    free(work->next.items);
    return ok;
}

bool yard_each_across_ramps(const yard_nav_grid *nav, yard_viewpoint viewpoint, int64_t gap,
                            yard_cell_visitor visit, void *context, yard_stop stop)
{
    const yard_rect box = yard_view_box(nav, viewpoint.cell, gap);
    return !yard_nav_has_ramp_in(nav, box) ||
           trace_all(&(tracer){nav, NULL, viewpoint, gap, visit, context, stop, .box = box});
}

bool yard_each_seen_over_ramps(yard_obstacles *obstacles, yard_viewpoint viewpoint, int64_t gap,
                               yard_cell_visitor visit, void *context, yard_stop stop)
{
    const yard_nav_grid *nav = obstacles->nav;
    return trace_all(&(tracer){nav, obstacles, viewpoint, gap, visit, context, stop,
                               .box = yard_view_box(nav, viewpoint.cell, gap)}) &&
           !obstacles->out_of_memory;
}
