#include "maps/query/goal/dilation.h"

#include "maps/nav/ramps_near.h"
#include "maps/query/goal/goal.h"

enum {
    LINE_NS = 40,
    CELLS_PER_RIM_LINE = 8, /* that a line of a disc's rim counts as, for the time that it takes */
};

typedef struct {
    yard_dilation *dilation;
    const yard_nav_grid *nav;
    yard_stop stop;
    const yard_cell_set *cells;
    double radius;
    uint64_t extent; /* of what it would draw */
} visit;

void yard_dilation_clear(yard_dilation *dilation)
{
    yard_cell_set_clear(&dilation->corners);
    yard_cell_set_clear(&dilation->grown);
}

static bool add_grown(void *context, yard_rect cells)
{
    const visit *work = context;
    return yard_meter(work->stop, LINE_NS + yard_rect_area(cells)) &&
           yard_cell_set_add_rect(&work->dilation->grown, cells, NULL, (yard_fixed_cost){0});
}

/* On squares, a cell between two others is nearest only to those straight across from it. So a
 * strip of its disc is enough, and the rest of the rim, its corners, take discs. */
static bool find_strip(const visit *work, yard_cell cell, const yard_disc *disc, yard_rect *strip)
{
    const yard_nav_grid *nav = work->nav;
    bool is_square = !yard_nav_is_hex(nav) && !disc->widths;
    for (unsigned axis = YARD_EAST; is_square && axis <= YARD_SOUTH; axis += 2) {
        if (!yard_cell_set_holds(work->cells, yard_cell_moved(cell, axis, 1)) ||
            !yard_cell_set_holds(work->cells, yard_cell_moved(cell, axis, -1)))
            continue;
        yard_rect box = yard_nav_disc_box(nav, disc);
        yard_rect core = disc->core;
        *strip = yard_rect_overlap(box, axis == YARD_EAST
                                            ? (yard_rect){core.x, box.y, core.width, box.height}
                                            : (yard_rect){box.x, core.y, box.width, core.height});
        return true;
    }
    return false;
}

/* A disc differs from its neighbour's only on its rim, so few are drawn whole. */
static yard_disc_part part_to_draw(const visit *work, yard_cell corner)
{
    for (unsigned earlier = YARD_WEST; earlier < YARD_DIRECTIONS; earlier++)
        if (yard_cell_set_holds(&work->dilation->corners, yard_cell_moved(corner, earlier, 1)) &&
            yard_grid_touches(work->nav->layout, corner, earlier))
            return YARD_INNER_RIM;
    return YARD_WHOLE_DISC;
}

static yard_disc disc_around(const visit *work, yard_cell cell)
{
    return yard_places_within(work->nav, cell, work->radius);
}

static bool note_corner(void *context, yard_cell cell)
{
    visit *work = context;
    yard_disc disc = disc_around(work, cell);
    yard_rect strip;
    return find_strip(work, cell, &disc, &strip) ||
           yard_cell_set_add(&work->dilation->corners, cell);
}

static bool measure_disc(void *context, yard_cell cell)
{
    visit *work = context;
    yard_disc disc = disc_around(work, cell);
    yard_rect box = yard_nav_disc_box(work->nav, &disc);
    work->extent +=
        find_strip(work, cell, &disc, &box) || part_to_draw(work, cell) == YARD_WHOLE_DISC
            ? yard_rect_area(box)
            : (size_t)(box.width + box.height) * CELLS_PER_RIM_LINE;
    return true;
}

static bool draw_disc(void *context, yard_cell cell)
{
    visit *work = context;
    yard_disc disc = disc_around(work, cell);
    yard_rect box = yard_nav_disc_box(work->nav, &disc);
    if (!yard_meter(work->stop, (size_t)box.height * LINE_NS))
        return false;
    if (work->radius == 0 && yard_may_straddle_ramp(work->nav, cell))
        return yard_draw_places_over(work->nav, cell, add_grown, work);
    return find_strip(work, cell, &disc, &box)
               ? add_grown(work, box)
               : yard_disc_draw(&disc, part_to_draw(work, cell), box, add_grown, work);
}

static bool add_place_about(void *context, yard_cell cell)
{
    const visit *work = context;
    yard_cell place = yard_cell_moved(cell, YARD_NORTH_WEST, (int32_t)work->nav->shape.inset);
    return (place.x | place.y) < 0 || yard_cell_set_add(&work->dilation->grown, place);
}

/* For each cell, a place that covers it. A disc need not cover the cell that it is placed on. */
static bool add_inside(visit *work)
{
    return work->nav->shape.radius > 0
               ? yard_cell_set_each(work->cells, work->nav->world, add_place_about, work,
                                    work->stop)
               : yard_cell_set_add_all(&work->dilation->grown, work->cells, NULL,
                                       (yard_fixed_cost){0}, work->stop);
}

yard_status yard_dilate(yard_dilation *dilation, const yard_nav_grid *nav,
                        const yard_cell_set *cells, double radius, yard_stop stop,
                        const yard_cell_set **found)
{
    *found = cells;
    if (radius == 0 && yard_nav_unit_size(nav) == 1)
        return YARD_OK;
    *found = &dilation->grown;
    visit work = {dilation, nav, stop, .cells = cells, .radius = radius};
    if (!yard_cell_set_begin(&dilation->corners, nav) ||
        !yard_cell_set_begin(&dilation->grown, nav) ||
        !yard_cell_set_each_on_rim(cells, note_corner, &work, stop) ||
        !yard_cell_set_each_on_rim(cells, measure_disc, &work, stop))
        return yard_failure(stop);
    if (work.extent > YARD_MAX_GOAL_CELLS)
        return YARD_ERR_TOO_LARGE;
    return add_inside(&work) && yard_cell_set_each_on_rim(cells, draw_disc, &work, stop) &&
                   yard_cell_set_each_at_ramp(cells, nav->walls, draw_disc, &work, stop)
               ? YARD_OK
               : yard_failure(stop);
}
