#include "maps/query/goal/places.h"

#include <stdlib.h>

#include "maps/search/access.h"
#include "maps/search/floor_distance.h"
#include "maps/search/ramp_view.h"

enum { MASK_NS = 300, LINE_NS = 40, KEPT_TILES = 4096 };

void yard_places_clear(yard_places *places)
{
    free(places->centres.items);
    free(places->targets.items);
    yard_cell_set_clear(&places->area);
    yard_cell_set_clear(&places->in_range);
    yard_cell_set_clear(&places->cells);
    yard_dilation_clear(&places->dilation);
    yard_obstacles_clear(&places->obstacles);
    yard_field_of_view_clear(&places->view);
    *places = (yard_places){0};
}

void yard_places_trim(yard_places *places)
{
    if (places->obstacles.tiles.count + places->area.groups.count +
            places->dilation.grown.groups.count + places->centres.count / YARD_TILE >
        KEPT_TILES)
        yard_places_clear(places);
}

static yard_disc disc_of_cell(const yard_nav_grid *nav, const yard_goal *goal, yard_cell centre)
{
    return goal->kind == YARD_GOAL_WITHIN ? yard_places_within(nav, centre, goal->distance)
                                          : yard_disc_within(nav->layout, centre, 0, 1);
}

yard_disc yard_goal_disc(const yard_nav_grid *nav, const yard_goal *goal, size_t index)
{
    const double rounding = 1e-10;
    if (!goal->has_positions || goal->kind == YARD_GOAL_AT)
        return disc_of_cell(nav, goal, yard_nav_local(nav, yard_goal_cell(goal, index)));
    return yard_disc_about(nav->layout, yard_point_local(nav, yard_goal_point(goal, index), true),
                           goal->distance + rounding);
}

/* Whether a ramp can bring other places into a disc, or take a body out of it. */
static bool is_near_ramp(const yard_nav_grid *nav, const yard_disc *places)
{
    return yard_nav_has_ramps(nav->walls) &&
           yard_nav_has_ramp_in(nav->walls, yard_rect_grown(yard_nav_disc_box(nav, places),
                                                            yard_nav_unit_size(nav)));
}

bool yard_goal_is_disc(const yard_nav_grid *nav, const yard_goal *goal, size_t index)
{
    if (goal->needs_sight || goal->kind != YARD_GOAL_WITHIN || !yard_nav_has_ramps(nav->walls))
        return !goal->needs_sight;
    const yard_disc disc = yard_goal_disc(nav, goal, index);
    return !is_near_ramp(nav, &disc);
}

yard_cell yard_goal_target(const yard_nav_grid *nav, const yard_goal *goal, yard_cell cell)
{
    const bool is_place = goal->kind == YARD_GOAL_AT && !goal->area;
    yard_cell place = cell;
    return !is_place && yard_nav_has_ramps(nav) && yard_place_over(nav, cell, &place) ? place
                                                                                      : cell;
}

yard_status yard_goal_own_place(const yard_nav_grid *nav, const yard_goal *goal, size_t index,
                                yard_cell *place, yard_stop stop)
{
    if (!goal->has_positions || goal->kind != YARD_GOAL_WITHIN ||
        goal->distance >= yard_placing_limit(nav))
        return YARD_UNREACHABLE;
    return yard_access_choose(nav, yard_point_local(nav, yard_goal_point(goal, index), true), place,
                              stop);
}

uint64_t yard_places_extent(const yard_places *places)
{
    uint64_t cells = 0;
    for (size_t i = 0; i < places->centres.count; i++) {
        yard_disc disc = disc_of_cell(places->nav, places->goal, places->centres.items[i]);
        cells += yard_rect_area(yard_nav_disc_box(places->nav, &disc));
    }
    return cells;
}

/* Whether the discs that are gone through cell by cell are more than a goal may have. */
static bool is_too_large(const yard_places *places)
{
    const yard_nav_grid *nav = places->nav;
    const yard_goal *goal = places->goal;
    if (goal->needs_sight)
        return yard_places_extent(places) > YARD_MAX_GOAL_CELLS;
    if (goal->kind != YARD_GOAL_WITHIN || !yard_nav_has_ramps(nav->walls) ||
        yard_places_extent(places) <= YARD_MAX_GOAL_CELLS)
        return false;
    uint64_t cells = 0;
    for (size_t i = 0; i < places->centres.count && cells <= YARD_MAX_GOAL_CELLS; i++) {
        const yard_disc disc = disc_of_cell(nav, goal, places->centres.items[i]);
        cells += is_near_ramp(nav, &disc) ? yard_rect_area(yard_nav_disc_box(nav, &disc)) : 0;
    }
    return cells > YARD_MAX_GOAL_CELLS;
}

typedef struct {
    yard_places *places;
    yard_stop stop;
    bool has_failed;
} area_reader;

static void add_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    area_reader *work = context;
    if (work->has_failed || !yard_hash_equal(mask->feature->hash, work->places->goal->area->hash))
        return;
    work->has_failed = !yard_meter(work->stop, MASK_NS);
    for (int y = 0; y < YARD_TILE; y++)
        work->has_failed |=
            !yard_cell_set_add_row(&work->places->area, (yard_cell){corner.x, corner.y + y},
                                   mask->rows[y], (yard_fixed_cost){0});
}

static bool add_centre(void *context, yard_cell cell)
{
    yard_places *places = context;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        if (!yard_cell_set_holds(&places->area, yard_cell_moved(cell, direction, 1)) &&
            yard_grid_touches(places->nav->layout, cell, direction))
            return YARD_PUSH(places->centres, cell);
    return true;
}

static bool add_centre_at_ramp(void *context, yard_cell cell)
{
    yard_places *places = context;
    return YARD_PUSH(places->centres, cell);
}

static bool list_centres(yard_places *places, yard_stop stop)
{
    const yard_nav_grid *nav = places->nav;
    const yard_goal *goal = places->goal;
    places->centres.count = 0;
    for (size_t i = 0; i < yard_goal_count(goal); i++)
        if (yard_nav_holds(nav, yard_goal_cell(goal, i)) &&
            !YARD_PUSH(places->centres, yard_nav_local(nav, yard_goal_cell(goal, i))))
            return false;
    if (!goal->area)
        return true;
    area_reader work = {places, stop, .has_failed = !yard_cell_set_begin(&places->area, nav)};
    yard_overlay_each(nav->layers->overlay, nav->world, goal->area->traits.box, add_mask, &work);
    return !work.has_failed && yard_cell_set_each_on_rim(&places->area, add_centre, places, stop) &&
           yard_cell_set_each_at_ramp(&places->area, nav->walls, add_centre_at_ramp, places, stop);
}

yard_status yard_places_begin(yard_places *places, const yard_nav_grid *nav, const yard_goal *goal,
                              yard_stop stop)
{
    places->nav = nav;
    places->goal = goal;
    if (!list_centres(places, stop))
        return yard_failure(stop);
    if (places->centres.count == 0)
        return YARD_OUT_OF_BOUNDS;
    if (is_too_large(places))
        return YARD_ERR_TOO_LARGE;
    if (!YARD_RESERVE(places->targets, places->centres.count))
        return YARD_ERR_NOMEM;
    places->targets.count = places->centres.count;
    for (size_t i = 0; i < places->centres.count; i++)
        places->targets.items[i] = yard_goal_target(nav, goal, places->centres.items[i]);
    if (!goal->needs_sight)
        return YARD_OK;
    return yard_obstacles_begin(&places->obstacles, nav, YARD_OPAQUE_FENCES, goal->area)
               ? YARD_OK
               : YARD_ERR_NOMEM;
}

/* The cells that are in range of one, whatever the unit's size. A range between true positions is
 * the goal's disc, and this only holds every cell of a unit that is in it. */
static yard_disc range_of(const yard_places *places, yard_cell centre)
{
    double distance = places->goal->distance;
    if (places->goal->has_positions)
        distance = (distance + yard_nav_unit_size(places->nav) + 1) / YARD_HEX_LINE_SPACING;
    return yard_disc_within(places->nav->layout, centre, distance, 1);
}

static yard_viewpoint viewpoint_of(const yard_places *places, size_t index)
{
    const yard_nav_grid *nav = places->nav;
    yard_viewpoint viewpoint = {.cell = yard_nav_local(nav, yard_goal_cell(places->goal, index))};
    if (places->goal->has_positions)
        viewpoint.offset =
            yard_point_minus(yard_point_local(nav, yard_goal_point(places->goal, index), false),
                             yard_plane_centre(nav->layout, viewpoint.cell));
    return viewpoint;
}

/* Whether any cell of a unit on this place is in range, and in sight if need be. */
static bool reaches(yard_places *places, yard_viewpoint viewpoint, yard_cell place, yard_stop stop)
{
    const yard_nav_grid *nav = places->nav;
    const yard_cell centre =
        yard_cell_on_floor(nav->floors, viewpoint.cell, yard_floor_of(nav->floors, place));
    int32_t size = yard_nav_unit_size(nav);
    yard_disc range = range_of(places, centre);
    yard_rect body = yard_rect_grown(yard_rect_of(place), size - 1);
    for (yard_cell part = {0, body.y}; part.y < body.y + body.height; part.y++) {
        for (part.x = body.x; part.x < body.x + body.width; part.x++) {
            if (!yard_unit_covers(nav, place, part) || !yard_disc_holds(&range, part) ||
                !yard_meter(stop,
                            (size_t)(abs(part.x - centre.x) + abs(part.y - centre.y)) * LINE_NS))
                continue;
            const yard_cell cell = yard_unit_cell(nav, place, part);
            if (places->goal->needs_sight
                    ? yard_viewpoint_sees(&places->obstacles, viewpoint, cell)
                    : yard_viewpoint_has_in_range(nav->walls, viewpoint, cell))
                return true;
        }
    }
    return false;
}

static bool holds_from_above(const yard_nav_grid *nav, const yard_disc *disc, yard_cell place)
{
    return yard_disc_holds(disc,
                           yard_cell_on_floor(nav->floors, place, yard_disc_floor(nav, disc)));
}

bool yard_places_serve(yard_places *places, size_t index, yard_cell place, yard_stop stop)
{
    const yard_nav_grid *nav = places->nav;
    const yard_goal *goal = places->goal;
    if (!goal->area) {
        yard_disc disc = yard_goal_disc(nav, goal, index);
        return holds_from_above(nav, &disc, place) &&
               (yard_goal_is_disc(nav, goal, index)
                    ? yard_floor_disc_holds(nav, &disc, place)
                    : reaches(places, viewpoint_of(places, index), place, stop));
    }
    for (size_t i = 0; i < places->centres.count; i++) {
        yard_disc disc = disc_of_cell(nav, goal, places->centres.items[i]);
        if (holds_from_above(nav, &disc, place) &&
            reaches(places, (yard_viewpoint){.cell = places->centres.items[i]}, place, stop))
            return true;
    }
    return false;
}

static bool add_cell(void *cells, yard_cell cell)
{
    return yard_cell_set_add(cells, cell);
}

/* Adds the cells that are in sight or, if they need not be, those in range on other floors. */
static bool add_view(yard_places *places, yard_viewpoint viewpoint, yard_stop stop)
{
    const int64_t gap = range_of(places, viewpoint.cell).gap;
    return places->goal->needs_sight
               ? yard_field_of_view_add(&places->view, &places->obstacles, viewpoint, gap,
                                        &places->cells, stop)
               : yard_meter(stop, MASK_NS) &&
                     yard_each_across_ramps(places->nav->walls, viewpoint, gap, add_cell,
                                            &places->cells, stop);
}

typedef struct {
    yard_cell_set *cells;
    yard_stop stop;
} painter;

static bool add_cells(void *context, yard_rect cells)
{
    const painter *work = context;
    return yard_meter(work->stop, LINE_NS + yard_rect_area(cells)) &&
           yard_cell_set_add_rect(work->cells, cells, NULL, (yard_fixed_cost){0});
}

static bool add_range_on_floor(yard_places *places, yard_cell centre, yard_stop stop)
{
    const yard_disc range = range_of(places, centre);
    return yard_disc_draw(&range, YARD_WHOLE_DISC, yard_nav_disc_box(places->nav, &range),
                          add_cells, &(painter){&places->cells, stop});
}

typedef struct {
    const yard_nav_grid *nav;
    yard_disc disc;
    yard_cell_set *kept;
} disc_filter;

static bool keep_if_held(void *context, yard_cell cell)
{
    disc_filter *filter = context;
    return !holds_from_above(filter->nav, &filter->disc, cell) ||
           yard_cell_set_add(filter->kept, cell);
}

yard_status yard_places_of_cell(yard_places *places, size_t index, yard_stop stop,
                                const yard_cell_set **found)
{
    const yard_nav_grid *nav = places->nav;
    const yard_viewpoint viewpoint = viewpoint_of(places, index);
    if (!yard_cell_set_begin(&places->cells, nav) || !add_view(places, viewpoint, stop) ||
        !(places->goal->needs_sight || add_range_on_floor(places, viewpoint.cell, stop)))
        return yard_failure(stop);
    yard_status status = yard_dilate(&places->dilation, nav, &places->cells, 0, stop, found);
    if (status != YARD_OK || !places->goal->has_positions)
        return status;
    const yard_cell_set *seeing = *found;
    disc_filter filter = {nav, yard_goal_disc(nav, places->goal, index), &places->in_range};
    *found = filter.kept;
    return yard_cell_set_begin(filter.kept, nav) &&
                   yard_cell_set_each(seeing, yard_block_touching(seeing->box), keep_if_held,
                                      &filter, stop)
               ? YARD_OK
               : yard_failure(stop);
}

/* As a diagonal step would, it passes no corner that a fence or the end of a ramp touches, nor one
 * between two walls. */
static bool pass_corner(yard_obstacles *obstacles, yard_cell *cell, unsigned direction)
{
    yard_cell round[5] = {*cell};
    for (unsigned i = 0; i < 4; i++) {
        round[i + 1] = round[i];
        if (!yard_obstacles_cross(obstacles, &round[i + 1],
                                  (direction - 1 + 2 * i) % YARD_DIRECTIONS))
            return false;
    }
    *cell = round[2];
    return yard_cell_equal(round[4], round[0]) && (yard_obstacles_is_free(obstacles, round[1]) ||
                                                   yard_obstacles_is_free(obstacles, round[3]));
}

static bool add_touching(yard_places *places, yard_cell centre, yard_stop stop)
{
    const yard_nav_grid *nav = places->nav;
    yard_obstacles *obstacles = &places->obstacles;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        yard_cell cell = centre;
        if (!yard_grid_touches(nav->layout, centre, direction) ||
            !yard_obstacles_is_free(obstacles, yard_nav_neighbour(nav->walls, centre, direction)))
            continue;
        bool is_open = yard_is_diagonal(direction) && !yard_nav_is_hex(nav)
                           ? nav->rules.profile->traits.profile.diagonal != YARD_DIAGONAL_NEVER &&
                                 pass_corner(obstacles, &cell, direction)
                           : yard_obstacles_cross(obstacles, &cell, direction);
        if (is_open && !yard_cell_set_add(&places->cells, cell))
            return false;
    }
    return !obstacles->out_of_memory && yard_meter(stop, YARD_DIRECTIONS * LINE_NS);
}

static bool area_is_near_ramp(const yard_places *places)
{
    const yard_nav_grid *nav = places->nav;
    yard_disc around = yard_places_within(nav, (yard_cell){0, 0}, places->goal->distance);
    around.core = yard_rect_grown(places->area.box, yard_nav_unit_size(nav) - 1);
    return is_near_ramp(nav, &around);
}

/* Sets `cells` to those that one of the unit's must be on. */
static yard_status find_cells_in_range(yard_places *places, yard_stop stop)
{
    const yard_cell_set *on_floor = &places->area;
    const yard_status status =
        places->goal->needs_sight
            ? YARD_OK
            : yard_dilate(&places->dilation, places->nav->walls, &places->area,
                          places->goal->distance, stop, &on_floor);
    if (status != YARD_OK)
        return status;
    bool ok = yard_cell_set_begin(&places->cells, places->nav) &&
              yard_cell_set_add_all(&places->cells, on_floor, NULL, (yard_fixed_cost){0}, stop);
    for (size_t i = 0; ok && i < places->centres.count; i++)
        ok = add_view(places, (yard_viewpoint){.cell = places->centres.items[i]}, stop);
    return ok ? YARD_OK : yard_failure(stop);
}

static yard_status find_cells_touching(yard_places *places, yard_stop stop)
{
    bool ok = yard_cell_set_begin(&places->cells, places->nav) &&
              yard_obstacles_begin(&places->obstacles, places->nav, YARD_ALL_FENCES, NULL);
    for (size_t i = 0; ok && i < places->centres.count; i++)
        ok = add_touching(places, places->centres.items[i], stop);
    return ok ? YARD_OK : yard_failure(stop);
}

yard_status yard_places_of_area(yard_places *places, yard_stop stop, const yard_cell_set **found)
{
    const yard_nav_grid *nav = places->nav;
    const yard_goal *goal = places->goal;
    bool is_ranged = yard_goal_is_ranged(goal);
    if (is_ranged ? !goal->needs_sight && !area_is_near_ramp(places)
                  : !yard_area_blocks(nav, goal->area))
        return yard_dilate(&places->dilation, nav, &places->area, is_ranged ? goal->distance : 0,
                           stop, found);
    yard_status status = (is_ranged ? find_cells_in_range : find_cells_touching)(places, stop);
    return status == YARD_OK ? yard_dilate(&places->dilation, nav, &places->cells, 0, stop, found)
                             : status;
}
