#include "maps/nav/ramp_raster.h"

#include <string.h>

#include "maps/base/grid.h"

typedef struct {
    yard_unfolding floors;
    yard_cost_raster *raster;
    yard_rect own; /* the raster's cells, on floor 0 */
    int32_t floor, margin;
} corrector;

static bool fits(corrector *work, yard_window_cell place)
{
    return yard_unfolding_place(&work->floors, place)->cost != YARD_WALL;
}

static uint8_t flags_of(corrector *work, yard_window_cell place)
{
    return yard_unfolding_place(&work->floors, place)->flags;
}

static bool can_take_diagonal(corrector *work, yard_window_cell from, yard_window_step step,
                              unsigned direction)
{
    int fitting = 0;
    int clear = 0;
    bool is_barred = step.is_fenced;
    for (int side = 0; side < 2; side++) {
        fitting += fits(work, step.beside[side]);
        clear +=
            fits(work, step.beside[side]) && !(flags_of(work, step.beside[side]) & YARD_BREACHED);
        is_barred |= (flags_of(work, step.beside[side]) & YARD_STRADDLES) != 0;
    }
    if (!is_barred && clear >= yard_clear_sides_needed(work->raster->diagonal))
        return true;
    const yard_footprint *footprint = work->floors.footprint;
    return fitting == 0 && footprint->passes_pinches && footprint->shape.size > 1 &&
           yard_unfolding_has_room(&work->floors, direction < 4 ? from : step.to, direction % 4, 0,
                                   YARD_BREACHED);
}

/* For a disc on hexes. */
static bool has_room_for_step(corrector *work, yard_window_cell from, yard_window_cell to,
                              unsigned direction)
{
    const uint8_t walls = ~(flags_of(work, from) | flags_of(work, to)) & YARD_BREACHED;
    for (int bend = 0; bend < YARD_HEX_BENDS; bend++)
        if (yard_unfolding_has_room(&work->floors, direction < 4 ? from : to, direction % 4, bend,
                                    walls))
            return true;
    return false;
}

static bool is_hex_disc(const corrector *work)
{
    return yard_grid_is_hex(work->raster->grid) && work->floors.footprint->shape.radius > 0;
}

static bool can_take(corrector *work, yard_window_cell from, yard_window_step step,
                     unsigned direction)
{
    if (step.to.floor == YARD_NO_FLOOR || !fits(work, from) || !fits(work, step.to))
        return false;
    if (yard_is_diagonal(direction) && !yard_grid_is_hex(work->raster->grid))
        return can_take_diagonal(work, from, step, direction);
    return !step.is_fenced &&
           (!is_hex_disc(work) || has_room_for_step(work, from, step.to, direction));
}

/* Whether a place is within so many steps of one where the unit does not fit, or of a barred side.
 */
static bool is_in_margin(corrector *work, yard_window_cell place, int32_t steps)
{
    if (!fits(work, place) || steps == 0)
        return !fits(work, place);
    yard_window_place *known = yard_unfolding_place(&work->floors, place);
    if (known->margin_known >> steps & 1)
        return known->in_margin >> steps & 1;
    const yard_grid grid = work->raster->grid;
    bool is_in = false;
    for (unsigned direction = 0; !is_in && direction < YARD_DIRECTIONS; direction++) {
        if (!yard_grid_touches(grid, yard_unfolding_cell(&work->floors, place.index), direction))
            continue;
        const yard_window_step step = yard_unfolding_step(&work->floors, place, direction);
        const bool is_side = !yard_is_diagonal(direction) || yard_grid_is_hex(grid);
        is_in = step.to.floor == YARD_NO_FLOOR ||
                (is_side && !can_take(work, place, step, direction)) ||
                is_in_margin(work, step.to, steps - 1);
    }
    known->margin_known |= (uint16_t)(1U << steps);
    known->in_margin |= (uint16_t)((unsigned)is_in << steps);
    return is_in;
}

static void correct_place(corrector *work, yard_window_cell place, int index)
{
    int times = 1;
    for (int32_t steps = 1; steps <= work->margin; steps++)
        times += is_in_margin(work, place, steps);
    const yard_window_place *found = yard_unfolding_place(&work->floors, place);
    const bool is_free = found->cost != YARD_WALL;
    uint8_t *flags = &work->raster->flags[index];
    work->raster->cost[index] = is_free ? yard_cost_capped(found->cost * times) : 0;
    *flags = (*flags & YARD_FENCED) |
             (found->flags & (is_free ? UINT8_MAX : (uint8_t)~YARD_BREACHED)) |
             (*flags & YARD_OPEN_PINCH);
}

static void decide_steps(corrector *work, yard_window_cell place, yard_cell at)
{
    yard_raster_ramps *ramps = &work->raster->ramps;
    const size_t index = yard_rect_index(work->own, at);
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        const yard_cell next = yard_cell_moved(at, direction, 1);
        if (!yard_rect_holds(work->own, next) ||
            !yard_grid_touches(work->raster->grid, at, direction) ||
            ramps->decided[index] >> direction & 1)
            continue;
        const yard_window_step step = yard_unfolding_step(&work->floors, place, direction);
        const unsigned is_allowed = can_take(work, place, step, direction);
        ramps->decided[index] |= (uint8_t)(1U << direction);
        ramps->allowed[index] |= (uint8_t)(is_allowed << direction);
        ramps->climbs[index][direction] =
            (int8_t)(step.to.floor == YARD_NO_FLOOR ? YARD_CLOSED_SIDE
                                                    : step.to.floor - work->floor);
        if (step.to.floor == work->floor) {
            ramps->decided[yard_rect_index(work->own, next)] |=
                (uint8_t)(1U << yard_opposite(direction));
            ramps->allowed[yard_rect_index(work->own, next)] |=
                (uint8_t)(is_allowed << yard_opposite(direction));
        }
    }
}

/* For each of the raster's rows, a bit for each place to correct, and for each whose steps to
 * decide. */
typedef struct {
    uint64_t places[YARD_SPAN], steps[YARD_SPAN];
} doubts;

static void mark(uint64_t rows[YARD_SPAN], yard_rect own, yard_rect places)
{
    places = yard_rect_overlap(places, own);
    for (int32_t y = 0; places.width > 0 && y < places.height; y++)
        rows[places.y - own.y + y] |= ((UINT64_C(1) << places.width) - 1) << (places.x - own.x);
}

static void find_doubts(const corrector *work, const yard_unfolded_floor *floor, doubts *found)
{
    static const uint8_t level[YARD_DIRECTIONS] = {0};
    const yard_rect box = work->floors.footprint->box;
    for (int index = 0; index < (int)yard_rect_area(work->floors.area); index++) {
        if (memcmp(floor->cells[index].sides, level, sizeof level) == 0)
            continue;
        const yard_cell cell = yard_unfolding_cell(&work->floors, index);
        const yard_rect covering = {cell.x - box.x - box.width + 1, cell.y - box.y - box.height + 1,
                                    box.width, box.height};
        mark(found->places, work->own, yard_rect_grown(covering, work->margin));
        mark(found->steps, work->own, yard_rect_grown(covering, 1));
    }
}

static void note_floors_read(const corrector *work)
{
    yard_raster_ramps *ramps = &work->raster->ramps;
    for (int32_t floor = 0; floor < work->floors.layers->floors.count; floor++) {
        if (work->floors.floors[floor]) {
            ramps->lowest = (int8_t)yard_min(ramps->lowest, floor - work->floor);
            ramps->highest = (int8_t)yard_max(ramps->highest, floor - work->floor);
        }
    }
}

bool yard_raster_add_ramps(yard_cost_raster *raster, const yard_layers *layers,
                           const yard_cell_window *window, const yard_footprint *footprint,
                           yard_cell tile)
{
    const yard_rect own = {tile.x * YARD_TILE, tile.y * YARD_TILE, YARD_SPAN, YARD_SPAN};
    const int32_t floor = yard_floor_of(layers->floors, (yard_cell){own.x, own.y});
    corrector work = {{layers, window->rules, footprint,
                       .area = yard_rect_raised(layers->floors, window->area, -floor)},
                      raster,
                      yard_rect_raised(layers->floors, own, -floor),
                      floor,
                      yard_wall_margin_for(window->rules)};
    const yard_unfolded_floor *cells = yard_unfolding_floor(&work.floors, floor);
    doubts found = {0};
    if (cells)
        find_doubts(&work, cells, &found);
    memset(&raster->ramps, 0, sizeof raster->ramps);
    for (int y = 0; y < YARD_SPAN; y++) {
        for (uint64_t rest = found.places[y] | found.steps[y]; rest; rest &= rest - 1) {
            const int x = __builtin_ctzll(rest);
            const yard_cell at = {work.own.x + x, work.own.y + y};
            const yard_window_cell place = {floor, (int)yard_rect_index(work.floors.area, at)};
            raster->is_near_ramp = true;
            if (found.places[y] >> x & 1)
                correct_place(&work, place, y * YARD_SPAN + x);
            if (found.steps[y] >> x & 1)
                decide_steps(&work, place, at);
        }
    }
    note_floors_read(&work);
    yard_unfolding_clear(&work.floors);
    return !work.floors.out_of_memory;
}
