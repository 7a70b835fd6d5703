#include "maps/query/field/goals.h"

#include <stdlib.h>

#include "maps/query/field/partial.h"
#include "maps/world/disc.h"

enum { CELL_NS = 15 };

typedef struct {
    yard_cell_set *goals;
    const yard_nav_grid *nav;
    yard_stop stop;
} collector;

static bool add_cells(void *context, yard_rect cells)
{
    const collector *target = context;
    for (int32_t y = cells.y; y < cells.y + cells.height; y++) {
        if (!yard_meter(target->stop, (size_t)cells.width * CELL_NS))
            return false;
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            if (yard_nav_cost(target->nav, (yard_cell){x, y}) &&
                !yard_cell_set_add(target->goals, (yard_cell){x, y}))
                return false;
    }
    return true;
}

static yard_status add_discs(yard_cell_set *goals, const yard_nav_grid *nav,
                             const yard_field_query *query, const yard_cell *centres, size_t count,
                             yard_stop stop)
{
    int32_t size = query->goal.kind == YARD_GOAL_WITHIN ? yard_nav_unit_size(nav) : 1;
    uint64_t work = 0;
    for (size_t i = 0; i < count; i++) {
        yard_disc disc = yard_disc_within(nav->layout, centres[i], query->goal.distance, size);
        yard_rect box = yard_rect_overlap(yard_disc_box(&disc), yard_nav_cells(nav));
        work += yard_rect_area(box);
    }
    if (work > YARD_MAX_EDIT_WORK)
        return YARD_ERR_TOO_LARGE;
    for (size_t i = 0; i < count; i++) {
        yard_disc disc = yard_disc_within(nav->layout, centres[i], query->goal.distance, size);
        if (!yard_disc_draw(&disc, YARD_WHOLE_DISC, yard_nav_cells(nav), add_cells,
                            &(collector){goals, nav, stop}))
            return yard_failure(stop);
    }
    return YARD_OK;
}

yard_status yard_goals_find(yard_cell_set *goals, const yard_nav_grid *nav,
                            const yard_field_query *query, yard_stop stop)
{
    YARD_ARRAY(yard_cell) inside = {0};
    if (!yard_cell_set_begin(goals, nav) || !YARD_RESERVE(inside, yard_goal_count(&query->goal)))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < yard_goal_count(&query->goal); i++)
        if (yard_bounds_hold(nav->bounds, yard_goal_cell(&query->goal, i)))
            inside.items[inside.count++] = yard_nav_local(nav, yard_goal_cell(&query->goal, i));

    yard_status status = add_discs(goals, nav, query, inside.items, inside.count, stop);
    if (status == YARD_OK && query->partial && inside.count > 0)
        status = yard_goals_add_partial(goals, nav, inside.items, inside.count, stop);
    if (status == YARD_OK && goals->groups.count == 0)
        status =
            inside.count < yard_goal_count(&query->goal) ? YARD_OUT_OF_BOUNDS : YARD_GOAL_BLOCKED;
    free(inside.items);
    return status;
}
