#include "maps/nav/unfolding.h"

#include <stdlib.h>
#include <string.h>

enum { LEVEL = 0, CLOSED = UINT8_MAX, MAX_BODY_CELLS = 2 * YARD_MAX_COVERED };

void yard_unfolding_clear(yard_unfolding *work)
{
    for (int32_t floor = 0; floor < work->layers->floors.count; floor++)
        free(work->floors[floor]);
    for (int shifted = 0; shifted < 2; shifted++) {
        yard_body_clear(&work->standing[shifted]);
        for (int axis = 0; axis < 4; axis++)
            for (int bend = 0; bend < YARD_HEX_BENDS; bend++)
                yard_body_clear(&work->stepping[shifted][axis][bend]);
    }
}

static void lay_ramp(void *context, const yard_mask *mask, yard_cell corner)
{
    yard_unfolded_floor *floor = context;
    const yard_cell_window *window = &floor->window;
    if (!mask->feature->traits.fence.is_ramp ||
        !yard_feature_acts_on(mask->feature, window->rules->profile))
        return;
    const unsigned direction = yard_ramp_direction(mask);
    for (int y = 0; y < YARD_TILE; y++) {
        for (uint32_t rest = mask->rows[y]; rest; rest &= rest - 1) {
            const yard_cell at = {corner.x + __builtin_ctz(rest), corner.y + y};
            const yard_cell next = yard_cell_moved(at, direction, 1);
            if (!yard_rect_holds(window->area, at) || !yard_rect_holds(window->area, next))
                continue;
            floor->cells[yard_window_index(window, at)].sides[direction] =
                (uint8_t)(1 + yard_ramp_floor(mask));
            uint8_t *facing =
                &floor->cells[yard_window_index(window, next)].sides[yard_opposite(direction)];
            *facing = *facing == LEVEL ? CLOSED : *facing;
        }
    }
}

yard_unfolded_floor *yard_unfolding_floor(yard_unfolding *work, int32_t floor)
{
    if (work->floors[floor])
        return work->floors[floor];
    const size_t bytes = yard_rect_area(work->area) * sizeof(yard_unfolded_cell);
    yard_unfolded_floor *read = work->floors[floor] = malloc(sizeof *read + bytes);
    if (!read) {
        work->out_of_memory = true;
        return NULL;
    }
    const yard_layers *layers = work->layers;
    const yard_rect area = yard_rect_raised(layers->floors, work->area, floor);
    memset(read->cells, 0, bytes);
    yard_cell_window_read(&read->window, layers, work->rules, area);
    yard_overlay_each(layers->overlay, yard_layers_block(layers), area, lay_ramp, read);
    return read;
}

static int offset_of(const yard_unfolding *work, yard_cell change)
{
    return change.y * work->area.width + change.x;
}

/* Crosses a side of a cell, and raises *is_fenced if a fence lies on it. */
static inline yard_window_cell cross(yard_unfolding *work, yard_window_cell from,
                                     unsigned direction, bool *is_fenced)
{
    const yard_unfolded_floor *own = work->floors[from.floor];
    const yard_unfolded_floor *beyond = own;
    const int side = own->cells[from.index].sides[direction];
    yard_window_cell to = {side == LEVEL ? from.floor : side - 1,
                           from.index + offset_of(work, yard_step(direction))};
    /* Edits draw both ends of a ramp. Only a damaged file could have one, and moves must reverse.
     */
    if (side != LEVEL &&
        !(yard_layers_have_floor(work->layers, to.floor) &&
          (beyond = yard_unfolding_floor(work, to.floor)) &&
          beyond->cells[to.index].sides[yard_opposite(direction)] == 1 + from.floor))
        return (yard_window_cell){YARD_NO_FLOOR, to.index};
    const int first = direction < 4 ? from.index : to.index;
    *is_fenced |= (own->window.flags[first] | beyond->window.flags[first]) >> direction % 4 & 1;
    return to;
}

yard_window_step yard_unfolding_step(yard_unfolding *work, yard_window_cell place,
                                     unsigned direction)
{
    const int32_t anchor = work->footprint->shape.anchor;
    const int to_anchor = offset_of(work, (yard_cell){anchor, anchor});
    const yard_window_cell start = {place.floor, place.index + to_anchor};
    yard_window_step step = {.to.floor = YARD_NO_FLOOR};
    if (!yard_is_diagonal(direction) || yard_grid_is_hex(work->footprint->grid)) {
        step.to = cross(work, start, direction, &step.is_fenced);
        step.to.index -= to_anchor;
        return step;
    }
    /* Clockwise round the corner. */
    yard_window_cell round[5] = {start};
    for (unsigned i = 0; i < 4; i++) {
        round[i + 1] =
            cross(work, round[i], (direction - 1 + 2 * i) % YARD_DIRECTIONS, &step.is_fenced);
        if (round[i + 1].floor == YARD_NO_FLOOR)
            return step;
    }
    if (round[4].floor == start.floor) {
        step.beside[0] = (yard_window_cell){round[1].floor, round[1].index - to_anchor};
        step.to = (yard_window_cell){round[2].floor, round[2].index - to_anchor};
        step.beside[1] = (yard_window_cell){round[3].floor, round[3].index - to_anchor};
    }
    return step;
}

static int index_under(const yard_unfolding *work, yard_window_cell place, yard_body_cell cell)
{
    return place.index + offset_of(work, (yard_cell){cell.x, cell.y});
}

/* Finds the floor of each of a body's cells. False if a side is closed or fenced, or if two ways to
 * a cell disagree. */
static bool unfold(yard_unfolding *work, const yard_body *body, yard_window_cell place,
                   int8_t *floors)
{
    memset(floors, YARD_NO_FLOOR, body->cells.count);
    floors[0] = (int8_t)place.floor;
    for (size_t i = 0; i < body->sides.count; i++) {
        const yard_body_side side = body->sides.items[i];
        const yard_window_cell from = {floors[side.from],
                                       index_under(work, place, body->cells.items[side.from])};
        bool is_fenced = false;
        const int32_t floor = cross(work, from, side.direction, &is_fenced).floor;
        if (floor == YARD_NO_FLOOR || is_fenced ||
            (floors[side.to] != YARD_NO_FLOOR && floors[side.to] != floor))
            return false;
        floors[side.to] = (int8_t)floor;
    }
    return true;
}

static int shift_of(const yard_unfolding *work, yard_window_cell place)
{
    const yard_grid grid = work->footprint->grid;
    return yard_grid_is_hex(grid) &&
           yard_hex_is_shifted(grid, yard_unfolding_cell(work, place.index));
}

yard_window_place *yard_unfolding_place(yard_unfolding *work, yard_window_cell place)
{
    yard_window_place *found = &work->floors[place.floor]->cells[place.index].place;
    if (found->is_known)
        return found;
    found->is_known = true;
    const int shifted = shift_of(work, place);
    yard_body *body = &work->standing[shifted];
    work->out_of_memory |=
        !body->cells.count && !yard_body_standing(body, work->footprint, shifted);
    int8_t floors[MAX_BODY_CELLS];
    if (work->out_of_memory || !unfold(work, body, place, floors)) {
        found->cost = YARD_WALL;
        found->flags = YARD_STRADDLES;
        return found;
    }
    for (size_t i = 0; i < body->cells.count; i++) {
        const yard_cell_window *window = &work->floors[floors[i]]->window;
        const int index = index_under(work, place, body->cells.items[i]);
        found->cost = (uint16_t)yard_max(found->cost, window->cost[index]);
        found->flags |= window->flags[index] & (uint8_t)~YARD_FENCED;
    }
    return found;
}

bool yard_unfolding_has_room(yard_unfolding *work, yard_window_cell place, unsigned axis, int bend,
                             uint8_t walls)
{
    const int shifted = shift_of(work, place);
    yard_body *body = &work->stepping[shifted][axis][bend];
    work->out_of_memory |=
        !body->cells.count && !yard_body_stepping(body, work->footprint, shifted, axis, bend);
    int8_t floors[MAX_BODY_CELLS];
    if (work->out_of_memory || !unfold(work, body, place, floors))
        return false;
    for (size_t i = 0; i < body->cells.count; i++) {
        const yard_cell_window *window = &work->floors[floors[i]]->window;
        const int index = index_under(work, place, body->cells.items[i]);
        if (body->cells.items[i].is_step_only &&
            (window->cost[index] == YARD_WALL || window->flags[index] & walls))
            return false;
    }
    return true;
}
