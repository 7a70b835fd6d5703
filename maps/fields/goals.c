#include "maps/fields/goals.h"

#include <stdlib.h>

#include "maps/fields/stranded.h"
#include "maps/world/shape.h"

typedef struct {
    yard_goals *goals;
    const yard_view *view;
} marker;

void yard_goals_clear(yard_goals *goals)
{
    free(goals->place_of_tile);
    free(goals->tiles.items);
    *goals = (yard_goals){0};
}

bool yard_goals_add(yard_goals *goals, const yard_view *view, yard_cell cell)
{
    if (!yard_view_cost(view, cell))
        return true;
    yard_cell tile = yard_tile_of(cell);
    uint32_t *place = &goals->place_of_tile[yard_view_tile_number(view, tile)];
    if (*place == 0) {
        if (!YARD_PUSH(goals->tiles, (yard_goal_tile){.tile = tile}))
            return false;
        *place = (uint32_t)goals->tiles.count;
    }
    goals->tiles.items[*place - 1].rows[cell.y % YARD_TILE] |= 1U << cell.x % YARD_TILE;
    return true;
}

static bool visit_tile(const yard_goal_tile *goals, bool (*visit)(void *context, yard_cell goal),
                       void *context)
{
    for (int y = 0; y < YARD_TILE; y++)
        for (uint32_t rest = goals->rows[y]; rest; rest &= rest - 1)
            if (!visit(context, (yard_cell){goals->tile.x * YARD_TILE + __builtin_ctz(rest),
                                            goals->tile.y * YARD_TILE + y}))
                return false;
    return true;
}

bool yard_goals_each(const yard_goals *goals, const yard_view *view, yard_block block,
                     bool (*visit)(void *context, yard_cell goal), void *context)
{
    for (yard_cell tile = {0, block.y}; tile.y < block.y + block.height; tile.y++) {
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++) {
            uint32_t place = goals->place_of_tile[yard_view_tile_number(view, tile)];
            if (place && !visit_tile(&goals->tiles.items[place - 1], visit, context))
                return false;
        }
    }
    return true;
}

static bool mark_cells(void *context, yard_rect cells)
{
    const marker *target = context;
    for (int32_t y = cells.y; y < cells.y + cells.height; y++)
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            if (!yard_goals_add(target->goals, target->view, (yard_cell){x, y}))
                return false;
    return true;
}

static yard_status mark_circles(yard_goals *goals, const yard_view *view, const yard_cell *centres,
                                size_t count, double radius)
{
    yard_rect clip = {0, 0, view->bounds.width, view->bounds.height};
    yard_shape circle = {.kind = YARD_SHAPE_CIRCLE, .radius = radius};
    uint64_t work = 0;
    for (size_t i = 0; i < count; i++) {
        circle.centre = centres[i];
        work += yard_shape_work(&circle, clip);
    }
    if (work > YARD_MAX_EDIT_WORK)
        return YARD_ERR_TOO_LARGE;
    for (size_t i = 0; i < count; i++) {
        circle.centre = centres[i];
        if (!yard_shape_draw(&circle, clip, mark_cells, &(marker){goals, view}))
            return YARD_ERR_NOMEM;
    }
    return YARD_OK;
}

yard_status yard_goals_find(yard_goals *goals, const yard_view *view, const yard_field_query *query,
                            yard_stop stop)
{
    YARD_ARRAY(yard_cell) inside = {0};
    goals->place_of_tile = calloc(yard_view_tile_count(view), sizeof *goals->place_of_tile);
    if (!goals->place_of_tile || !YARD_RESERVE(inside, query->goal_count))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < query->goal_count; i++)
        if (yard_rect_holds(view->bounds, query->goals[i]))
            inside.items[inside.count++] = yard_view_local(view, query->goals[i]);

    yard_status status = mark_circles(goals, view, inside.items, inside.count, query->within);
    if (status == YARD_OK && query->partial && inside.count > 0)
        status = yard_goals_add_stranded(goals, view, inside.items, inside.count, stop);
    if (status == YARD_OK && goals->tiles.count == 0)
        status = inside.count < query->goal_count ? YARD_OUT_OF_BOUNDS : YARD_GOAL_BLOCKED;
    free(inside.items);
    return status;
}
