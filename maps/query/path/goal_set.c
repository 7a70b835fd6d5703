/* A path that is to end in some region first gets there at the rim, unless it starts there or a
 * link or a ramp drops it there. So no other cells are goals, however large the region. */
#include "maps/query/path/goal_set.h"

#include "maps/search/floor_distance.h"

enum { CELL_NS = 30, LINK_NS = 5 };

typedef struct {
    const yard_nav_grid *nav;
    yard_places *places;
    yard_cell_set *goals;
    yard_fixed_cost bias; /* of the goal in hand */
    yard_cell from;
    uint64_t component;
    yard_turn *turn;
    size_t looked_at;
    yard_stop stop;
    /* Neighbours mostly share a local component, so the last answer is kept. */
    const yard_nav_tile *const *last_tile;
    uint16_t last_local;
    bool last_was_reached;
} collector;

static bool add_if_reached(collector *work, yard_cell cell)
{
    const yard_nav_grid *nav = work->nav;
    const yard_nav_tile *const *tile =
        &nav->nav_tiles[yard_nav_tile_number(nav, yard_tile_of(cell))];
    uint16_t local = (*tile)->local_component[yard_cell_index_of(cell)];
    if (local == YARD_NO_LOCAL_COMPONENT)
        return true;
    if (tile != work->last_tile || local != work->last_local)
        work->last_was_reached =
            yard_link_edges_join(&nav->link_edges, work->component, yard_nav_component(nav, cell));
    work->last_tile = tile;
    work->last_local = local;
    return !work->last_was_reached || (work->turn && !yard_turn_reaches(work->turn, cell)) ||
           yard_cell_set_add_biased(work->goals, cell, work->bias);
}

static bool add_cells(void *context, yard_rect cells)
{
    collector *work = context;
    work->looked_at += yard_rect_area(cells);
    for (int32_t y = cells.y; y < cells.y + cells.height; y++)
        for (int32_t x = cells.x; x < cells.x + cells.width; x++)
            if (!add_if_reached(work, (yard_cell){x, y}))
                return false;
    return yard_meter(work->stop, yard_rect_area(cells) * CELL_NS);
}

static bool add_disc(collector *work, size_t index)
{
    const yard_link_edges *edges = &work->nav->link_edges;
    yard_disc disc = yard_goal_disc(work->nav, work->places->goal, index);
    if (yard_floor_disc_holds(work->nav, &disc, work->from))
        return add_if_reached(work, work->from);
    work->looked_at += edges->count;
    if (!yard_meter(work->stop, CELL_NS + (size_t)edges->count * LINK_NS))
        return false;
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (yard_floor_disc_holds(work->nav, &disc, edge->to) && !add_if_reached(work, edge->to))
            return false;
    return yard_disc_draw(&disc, YARD_INNER_RIM, yard_nav_disc_box(work->nav, &disc), add_cells,
                          work);
}

static bool add_rim_cell(void *context, yard_cell cell)
{
    collector *work = context;
    return ++work->looked_at > YARD_MAX_RIM_CELLS || add_if_reached(work, cell);
}

static bool add_region(collector *work, const yard_cell_set *region)
{
    const yard_link_edges *edges = &work->nav->link_edges;
    if (yard_cell_set_holds(region, work->from))
        return add_if_reached(work, work->from);
    work->looked_at += edges->count;
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (yard_cell_set_holds(region, edge->to) && !add_if_reached(work, edge->to))
            return false;
    return yard_meter(work->stop, (size_t)edges->count * LINK_NS) &&
           yard_cell_set_each_on_rim(region, add_rim_cell, work, work->stop) &&
           yard_cell_set_each_at_ramp(region, work->nav, add_rim_cell, work, work->stop);
}

static yard_status status_of(const collector *work, bool ok)
{
    if (!ok)
        return yard_failure(work->stop);
    return work->looked_at > YARD_MAX_RIM_CELLS ? YARD_ERR_TOO_LARGE : YARD_OK;
}

static yard_status add_goal(collector *work, size_t index)
{
    const yard_goal *goal = work->places->goal;
    yard_cell own = yard_nav_local(work->nav, yard_goal_cell(goal, index));
    if (goal->kind == YARD_GOAL_AT)
        return status_of(work, add_if_reached(work, own));
    yard_status status = yard_goal_own_place(work->nav, goal, index, &own, work->stop);
    if (status == YARD_STOPPED || (status == YARD_OK && !add_if_reached(work, own)))
        return yard_failure(work->stop);
    if (yard_goal_is_disc(work->nav, goal, index))
        return status_of(work, add_disc(work, index));
    if (yard_places_serve(work->places, index, work->from, work->stop))
        return status_of(work, add_if_reached(work, work->from));
    const yard_cell_set *region;
    status = yard_places_of_cell(work->places, index, work->stop, &region);
    return status == YARD_OK ? status_of(work, add_region(work, region)) : status;
}

static bool add_safe_place(void *work, yard_cell place)
{
    return add_if_reached(work, place);
}

static yard_status add_safety(collector *work, yard_path_goals *goals)
{
    const yard_goal *goal = work->places->goal;
    goals->has_threats = yard_one_threat_covers(work->nav, goal, yard_rect_of(work->from));
    if (!goals->has_threats)
        return status_of(work, add_if_reached(work, work->from));
    if (!yard_threats_begin(&goals->threats, work->nav, goal, &work->from, work->stop))
        return yard_failure(work->stop);
    if (yard_one_threat_covers(work->nav, goal, yard_nav_cells(work->nav)))
        return YARD_OK;
    return status_of(work, yard_threats_find_near(&goals->threats, work->nav, goal, work->stop) &&
                               yard_threats_each_on_rim(&goals->threats, work->nav, add_safe_place,
                                                        work, work->stop));
}

/* These two set *is_blocked if the unit could stand on none of the goal's own places. */
static yard_status add_goals(collector *work, bool *is_blocked)
{
    const yard_nav_grid *nav = work->nav;
    const yard_goal *goal = work->places->goal;
    *is_blocked =
        goal->kind == YARD_GOAL_AT ||
        (goal->kind == YARD_GOAL_WITHIN && goal->distance == 0 && yard_nav_unit_size(nav) == 1);
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < yard_goal_count(goal); i++) {
        if (!yard_nav_holds(nav, yard_goal_cell(goal, i)))
            continue;
        yard_cell centre = yard_nav_local(nav, yard_goal_cell(goal, i));
        *is_blocked = *is_blocked && !yard_nav_cost(nav, centre);
        work->bias = yard_goal_bias(goal, i);
        status = add_goal(work, i);
    }
    return status;
}

static yard_status add_area(collector *work, bool *is_blocked)
{
    const yard_cell_set *region;
    yard_status status = yard_places_of_area(work->places, work->stop, &region);
    if (status != YARD_OK)
        return status;
    *is_blocked = !yard_goal_is_ranged(work->places->goal);
    for (size_t i = 0; *is_blocked && i < region->groups.count; i++) {
        const yard_cell_group *group = &region->groups.items[i];
        for (int y = 0; y < YARD_TILE; y++)
            *is_blocked &=
                !(group->rows[y] & yard_nav_tile_at(work->nav, group->tile)->free_rows[y]);
    }
    return status_of(work, add_region(work, region));
}

static yard_status add_nearest(const collector *work, yard_path_goals *goals)
{
    yard_nearest_cells *found = &goals->nearest;
    const yard_cell_list *centres =
        goals->has_threats ? &goals->threats.centres : &work->places->targets;
    const yard_nearest_query nearest = {
        centres->items,     centres->count,     work->component,
        goals->has_threats, work->stop,         work->turn ? yard_turn_reaches : NULL,
        work->turn,         .is_partial = true, .eyes = goals->threats.cells.items};
    bool ok = yard_nearest_find(found, work->nav, &nearest);
    for (size_t i = 0; ok && i < found->cells.count; i++)
        ok = yard_cell_set_add(work->goals, found->cells.items[i]);
    goals->gap = found->gap;
    return ok ? YARD_OK : yard_failure(work->stop);
}

yard_status yard_goal_set_find(yard_path_goals *goals, yard_places *places, bool partial,
                               yard_turn *turn, yard_cell from, yard_stop stop)
{
    collector work = {.nav = places->nav,
                      .places = places,
                      .goals = &goals->cells,
                      .from = from,
                      .turn = turn,
                      .stop = stop,
                      .component = yard_nav_component(places->nav, from)};
    if (!yard_cell_set_begin(work.goals, work.nav) || (turn && !yard_turn_begin(turn, from)))
        return YARD_ERR_NOMEM;
    bool is_blocked = false;
    goals->has_threats = false;
    yard_status status = places->goal->kind == YARD_GOAL_AWAY
                             ? add_safety(&work, goals)
                             : (places->goal->area ? add_area : add_goals)(&work, &is_blocked);
    if (status != YARD_OK)
        return status;
    if (yard_cell_set_has_one(work.goals))
        yard_cell_set_drop_bias(work.goals);
    goals->is_partial = work.goals->groups.count == 0;
    if (!goals->is_partial)
        return YARD_OK;
    if (partial)
        return add_nearest(&work, goals);
    if (!is_blocked)
        return YARD_UNREACHABLE;
    return places->centres.count < yard_goal_count(places->goal) ? YARD_OUT_OF_BOUNDS
                                                                 : YARD_GOAL_BLOCKED;
}

static bool is_own_place(const yard_places *places, size_t index, yard_cell cell, int64_t gap,
                         yard_stop stop)
{
    int64_t reach = 2 * (int64_t)yard_nav_unit_size(places->nav) + YARD_PLACING_MARGIN + 2;
    yard_cell own;
    return gap <= reach * reach &&
           yard_goal_own_place(places->nav, places->goal, index, &own, stop) == YARD_OK &&
           yard_cell_equal(own, cell);
}

/* For a goal that is not met. Those out of range come after the rest, as seen from above. */
static int64_t shortfall(const yard_path_goals *goals, const yard_nav_grid *nav, yard_cell centre,
                         int64_t gap, int64_t min_gap)
{
    const yard_nearest_cells *nearest = &goals->nearest;
    if (goals->is_partial && nearest->is_by_detour &&
        yard_cell_equal(centre, nearest->detour_centre))
        return nearest->gap;
    const bool is_in_range =
        gap > min_gap || yard_nav_gap(nav, goals->end, centre) != YARD_OUT_OF_RANGE;
    return is_in_range ? gap : INT64_MAX / 2 + gap;
}

size_t yard_goal_set_end(yard_path_goals *goals, yard_places *places, yard_cell end, yard_stop stop)
{
    goals->end = end;
    const yard_nav_grid *nav = places->nav;
    const yard_goal *goal = places->goal;
    size_t best = 0;
    /* A goal that is met has no gap. */
    int64_t min_gap = INT64_MAX;
    int64_t min_bias = INT64_MAX;
    for (size_t i = 0; yard_goal_has_choice(goal) && i < goal->count && (min_gap || min_bias);
         i++) {
        int64_t bias = yard_goal_bias(goal, i).fixed;
        if (!yard_nav_holds(nav, goal->cells[i]) || (min_gap == 0 && bias >= min_bias))
            continue;
        yard_cell centre = yard_nav_local(nav, goal->cells[i]);
        int64_t gap = yard_gap_from_above(nav, end, centre);
        if (yard_places_serve(places, i, end, stop) || is_own_place(places, i, end, gap, stop))
            gap = 0;
        else /* the cell under a position need not serve it */
            gap = shortfall(goals, nav, yard_goal_target(nav, goal, centre), gap, min_gap) +
                  goal->has_positions;
        if (gap < min_gap || (gap == min_gap && bias < min_bias)) {
            min_gap = gap;
            min_bias = bias;
            best = i;
        }
    }
    return best;
}
