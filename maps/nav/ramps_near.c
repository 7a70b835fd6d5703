#include "maps/nav/ramps_near.h"

bool yard_nav_each_ramp(const yard_nav_grid *nav, yard_rect cells, yard_ramp_visitor visit,
                        void *context)
{
    if (!yard_nav_has_ramps(nav) || yard_rect_empty(cells))
        return true;
    const yard_block tiles =
        yard_rect_overlap(yard_block_touching(yard_rect_grown(cells, 1)), nav->world);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++) {
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++) {
            const yard_tile_ramps *ramps = yard_nav_tile_at(nav, tile)->ramps;
            for (int i = 0; ramps && i < ramps->count; i++) {
                const yard_ramp_step *step = &ramps->steps[i];
                const yard_cell from = yard_cell_at_index(tile, step->cell_index);
                /* A step along a border is in two tiles. */
                if (yard_rect_holds(cells, from) &&
                    yard_cell_equal(yard_step_in_tile(from, step->direction).tile, tile) &&
                    !visit(context, from, step))
                    return false;
            }
        }
    }
    return true;
}

static bool stop_at_once(void *context, yard_cell from, const yard_ramp_step *step)
{
    (void)context;
    (void)from;
    (void)step;
    return false;
}

bool yard_nav_has_ramp_in(const yard_nav_grid *nav, yard_rect cells)
{
    return !yard_nav_each_ramp(nav, cells, stop_at_once, NULL);
}

/* The side of a cell that most nearly faces another of its floor. A body is convex, so from any of
 * its cells it overlaps the side that faces its anchor. */
static unsigned side_facing(yard_grid grid, yard_cell from, yard_cell to)
{
    const yard_cell offset = yard_grid_offset(grid, from, to);
    const yard_point way = yard_plane_from_axial(grid, (yard_point){offset.x, offset.y});
    yard_plane_side best = yard_plane_side_of(grid, from, 0);
    for (unsigned number = 1; number < yard_plane_side_count(grid); number++) {
        const yard_plane_side side = yard_plane_side_of(grid, from, number);
        best = yard_dot(side.normal, way) > yard_dot(best.normal, way) ? side : best;
    }
    return best.direction;
}

static yard_cell anchor_of(const yard_nav_grid *nav, yard_cell place)
{
    return yard_cell_moved(place, YARD_SOUTH_EAST, nav->shape.anchor);
}

yard_cell yard_unit_cell(const yard_nav_grid *nav, yard_cell place, yard_cell part)
{
    const yard_cell anchor = anchor_of(nav, place);
    if (!yard_nav_has_ramps(nav->walls) || yard_cell_equal(part, anchor))
        return part;
    const unsigned inwards = side_facing(nav->layout, part, anchor);
    return yard_nav_neighbour(nav->walls,
                              yard_unit_cell(nav, place, yard_cell_moved(part, inwards, 1)),
                              yard_opposite(inwards));
}

bool yard_place_over(const yard_nav_grid *nav, yard_cell cell, yard_cell *place)
{
    const yard_cell anchor = anchor_of(nav, *place);
    for (yard_cell part = cell; !yard_cell_equal(part, anchor);) {
        const unsigned inwards = side_facing(nav->layout, part, anchor);
        part = yard_cell_moved(part, inwards, 1);
        if (!yard_nav_cross(nav->walls, &cell, inwards))
            return false;
    }
    *place = yard_cell_moved(cell, YARD_NORTH_WEST, nav->shape.anchor);
    return true;
}

typedef struct {
    const yard_nav_grid *nav;
    yard_cell cell;
    yard_brush brush;
    void *context;
} placer;

static bool draw_on_their_floors(void *context, yard_rect places)
{
    const placer *work = context;
    for (int32_t y = places.y; y < places.y + places.height; y++) {
        for (int32_t x = places.x; x < places.x + places.width; x++) {
            yard_cell place = {x, y};
            if (yard_place_over(work->nav, work->cell, &place) &&
                !work->brush(work->context, yard_rect_of(place)))
                return false;
        }
    }
    return true;
}

bool yard_draw_places_over(const yard_nav_grid *nav, yard_cell cell, yard_brush brush,
                           void *context)
{
    const yard_disc places = yard_places_within(nav, cell, 0);
    const yard_rect box = yard_nav_disc_box(nav, &places);
    return yard_may_straddle_ramp(nav, cell)
               ? yard_disc_draw(&places, YARD_WHOLE_DISC, box, draw_on_their_floors,
                                &(placer){nav, cell, brush, context})
               : yard_disc_draw(&places, YARD_WHOLE_DISC, box, brush, context);
}
