/* A path that is to end in a disc, or outside one, first gets there at the rim, unless it starts
 * there or a link drops it there. So no other cells are goals, however large the disc. */
#include "maps/query/path/goal_set.h"

#include "maps/world/disc.h"

enum { CELL_NS = 30, LINK_NS = 5 };

typedef struct {
    const yard_nav_grid *nav;
    yard_cell_set *goals;
    yard_cell from;
    uint64_t component;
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
    return !work->last_was_reached || yard_cell_set_add(work->goals, cell);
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

static yard_disc disc_of(const yard_nav_grid *nav, const yard_path_query *query, yard_cell centre)
{
    if (query->goal.kind == YARD_GOAL_AWAY)
        return yard_disc_nearer_than(nav->layout, centre, query->goal.distance);
    return query->goal.kind == YARD_GOAL_WITHIN
               ? yard_disc_within(nav->layout, centre, query->goal.distance,
                                  yard_nav_unit_size(nav))
               : yard_disc_within(nav->layout, centre, 0, 1);
}

static bool add_goal(collector *work, const yard_path_query *query, yard_cell centre)
{
    if (query->goal.kind == YARD_GOAL_AT)
        return add_if_reached(work, centre);
    const yard_link_edges *edges = &work->nav->link_edges;
    yard_disc disc = disc_of(work->nav, query, centre);
    bool inside = query->goal.kind == YARD_GOAL_WITHIN;
    if (yard_disc_holds(&disc, work->from) == inside)
        return yard_cell_set_add(work->goals, work->from);
    work->looked_at += edges->count;
    if (!yard_meter(work->stop, CELL_NS + (size_t)edges->count * LINK_NS))
        return false;
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (yard_disc_holds(&disc, edge->to) == inside && !add_if_reached(work, edge->to))
            return false;
    return yard_disc_draw(&disc, inside ? YARD_INNER_RIM : YARD_OUTER_RIM,
                          yard_nav_cells(work->nav), add_cells, work);
}

static yard_status add_nearest(const collector *work, yard_path_goals *goals,
                               const yard_path_query *query)
{
    yard_nearest_cells *found = &goals->nearest;
    const yard_nearest_query nearest = {goals->centres.items, goals->centres.count, work->component,
                                        query->goal.kind == YARD_GOAL_AWAY, work->stop};
    bool ok = yard_nearest_find(found, work->nav, &nearest);
    for (size_t i = 0; ok && i < found->cells.count; i++)
        ok = yard_cell_set_add(work->goals, found->cells.items[i]);
    goals->gap = found->gap;
    return ok ? YARD_OK : yard_failure(work->stop);
}

yard_status yard_goal_set_find(yard_path_goals *goals, const yard_nav_grid *nav,
                               const yard_path_query *query, yard_cell from, yard_stop stop)
{
    collector work = {.nav = nav,
                      .goals = &goals->cells,
                      .from = from,
                      .stop = stop,
                      .component = yard_nav_component(nav, from)};
    if (!yard_cell_set_begin(work.goals, nav))
        return YARD_ERR_NOMEM;
    bool may_be_blocked = query->goal.kind == YARD_GOAL_AWAY ||
                          (query->goal.kind == YARD_GOAL_WITHIN &&
                           (query->goal.distance > 0 || yard_nav_unit_size(nav) > 1));
    bool has_usable_goal = false;
    goals->centres.count = 0;
    for (size_t i = 0; i < yard_goal_count(&query->goal); i++) {
        if (!yard_bounds_hold(nav->bounds, yard_goal_cell(&query->goal, i)))
            continue;
        yard_cell centre = yard_nav_local(nav, yard_goal_cell(&query->goal, i));
        has_usable_goal |= may_be_blocked || yard_nav_cost(nav, centre);
        if (!YARD_PUSH(goals->centres, centre) || !add_goal(&work, query, centre))
            return yard_failure(stop);
        if (work.looked_at > YARD_MAX_RIM_CELLS)
            return YARD_ERR_TOO_LARGE;
    }
    goals->is_partial = work.goals->groups.count == 0;
    if (!goals->is_partial)
        return YARD_OK;
    if (query->partial)
        return add_nearest(&work, goals, query);
    if (has_usable_goal)
        return YARD_UNREACHABLE;
    return goals->centres.count < yard_goal_count(&query->goal) ? YARD_OUT_OF_BOUNDS
                                                                : YARD_GOAL_BLOCKED;
}

size_t yard_goal_met(const yard_nav_grid *nav, const yard_path_query *query, yard_cell end)
{
    size_t best = 0;
    int64_t min = INT64_MAX;
    for (size_t i = 0; i < query->goal.count; i++) {
        if (!yard_bounds_hold(nav->bounds, query->goal.cells[i]))
            continue;
        yard_cell centre = yard_nav_local(nav, query->goal.cells[i]);
        yard_disc disc = disc_of(nav, query, centre);
        if (yard_disc_holds(&disc, end))
            return i;
        if (yard_gap(nav->layout, end, centre) < min) {
            min = yard_gap(nav->layout, end, centre);
            best = i;
        }
    }
    return best;
}
