#include "maps/query/field/goals.h"

#include "maps/query/field/partial.h"

enum { CELL_NS = 15 };

typedef struct {
    yard_cell_set *goals;
    yard_places *places;
    yard_stop stop;
    yard_fixed_cost bias; /* of the goal in hand */
} collector;

static bool add_cells(void *context, yard_rect cells)
{
    const collector *work = context;
    return yard_meter(work->stop, yard_rect_area(cells) * CELL_NS) &&
           yard_cell_set_add_rect(work->goals, cells, work->places->nav, work->bias);
}

static yard_status add_places(const collector *work, const yard_cell_set *found)
{
    return yard_cell_set_add_all(work->goals, found, work->places->nav, work->bias, work->stop)
               ? YARD_OK
               : yard_failure(work->stop);
}

static yard_status add_goal(collector *work, size_t index)
{
    yard_places *places = work->places;
    yard_cell own;
    yard_status status = yard_goal_own_place(places->nav, places->goal, index, &own, work->stop);
    if (status == YARD_STOPPED || (status == YARD_OK && !add_cells(work, yard_rect_of(own))))
        return yard_failure(work->stop);
    if (!yard_goal_is_disc(places->nav, places->goal, index)) {
        const yard_cell_set *found;
        status = yard_places_of_cell(places, index, work->stop, &found);
        return status == YARD_OK ? add_places(work, found) : status;
    }
    yard_disc disc = yard_goal_disc(places->nav, places->goal, index);
    return yard_disc_draw(&disc, YARD_WHOLE_DISC, yard_nav_disc_box(places->nav, &disc), add_cells,
                          work)
               ? YARD_OK
               : yard_failure(work->stop);
}

static yard_status add_goals(collector *work)
{
    const yard_nav_grid *nav = work->places->nav;
    const yard_goal *goal = work->places->goal;
    if (goal->area) {
        const yard_cell_set *found;
        yard_status status = yard_places_of_area(work->places, work->stop, &found);
        return status == YARD_OK ? add_places(work, found) : status;
    }
    yard_status status =
        yard_places_extent(work->places) > YARD_MAX_GOAL_CELLS ? YARD_ERR_TOO_LARGE : YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < yard_goal_count(goal); i++) {
        work->bias = yard_goal_bias(goal, i);
        if (yard_nav_holds(nav, yard_goal_cell(goal, i)))
            status = add_goal(work, i);
    }
    return status;
}

yard_status yard_goals_find(yard_cell_set *goals, yard_places *places, const yard_nav_grid *nav,
                            const yard_field_query *query, yard_stop stop)
{
    if (!yard_cell_set_begin(goals, nav))
        return YARD_ERR_NOMEM;
    const yard_cell_list *centres = &places->centres;
    yard_status status = yard_places_begin(places, nav, &query->goal, stop);
    if (status == YARD_OK)
        status = add_goals(&(collector){goals, places, .stop = stop});
    if (status == YARD_OK && query->partial)
        status = yard_goals_add_partial(goals, nav, places->targets.items, centres->count, stop);
    if (status == YARD_OK && goals->groups.count == 0)
        status =
            centres->count < yard_goal_count(&query->goal) ? YARD_OUT_OF_BOUNDS : YARD_GOAL_BLOCKED;
    yard_places_trim(places);
    return status;
}
