#include "maps/query/turn.h"

static bool add_component(yard_turn *turn, yard_cell place)
{
    uint64_t component = yard_nav_component(turn->closed, place);
    for (size_t i = 0; i < turn->components.count; i++)
        if (turn->components.items[i] == component)
            return true;
    return !component || YARD_PUSH(turn->components, component);
}

bool yard_turn_begin(yard_turn *turn, yard_cell start)
{
    turn->start = start;
    turn->components.count = 0;
    turn->last_local = YARD_NO_LOCAL_COMPONENT;
    if (yard_nav_cost(turn->closed, start))
        return add_component(turn, start);
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        if (yard_step_cost_sum(turn->open, start, direction) &&
            !add_component(turn, yard_nav_neighbour(turn->open, start, direction)))
            return false;
    const yard_link_edges *edges = &turn->open->link_edges;
    yard_link_edge_span leaving = yard_link_edges_from(edges, start);
    for (uint32_t i = leaving.first; i < leaving.end; i++)
        if (!add_component(turn, edges->items[i].to))
            return false;
    return true;
}

/* Whether the move can get to a place and go on from it. */
static bool passes(yard_turn *turn, yard_cell place)
{
    const yard_nav_grid *nav = turn->closed;
    size_t tile = yard_nav_tile_number(nav, yard_tile_of(place));
    uint16_t local = nav->nav_tiles[tile]->local_component[yard_cell_index_of(place)];
    if (local == YARD_NO_LOCAL_COMPONENT)
        return yard_cell_equal(place, turn->start);
    if (tile == turn->last_tile && local == turn->last_local)
        return turn->last_was_reached;
    turn->last_tile = tile;
    turn->last_local = local;
    turn->last_was_reached = false;
    uint64_t component = yard_nav_component(nav, place);
    for (size_t i = 0; !turn->last_was_reached && i < turn->components.count; i++)
        turn->last_was_reached =
            yard_link_edges_join(&nav->link_edges, turn->components.items[i], component);
    return turn->last_was_reached;
}

bool yard_turn_reaches(void *turn, yard_cell place)
{
    const yard_nav_grid *open = ((yard_turn *)turn)->open;
    if (passes(turn, place))
        return true;
    if (yard_nav_cost(((yard_turn *)turn)->closed, place))
        return false;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        if (yard_step_cost_sum(open, place, direction) &&
            passes(turn, yard_nav_neighbour(open, place, direction)))
            return true;
    const yard_link_edges *edges = &open->link_edges;
    yard_link_edge_span arriving = yard_link_edges_to(edges, place);
    for (uint32_t i = arriving.first; i < arriving.end; i++)
        if (passes(turn, edges->items[edges->by_end[i]].from))
            return true;
    return false;
}
