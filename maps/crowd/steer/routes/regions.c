#include "maps/crowd/steer/routes/regions.h"

#include <stdlib.h>

enum { CELL_NS = 100, NODE_NS = 1000 };

void yard_regions_clear(yard_lattice_regions *regions)
{
    yard_toggled_nav_clear(&regions->routes);
    yard_toggled_nav_clear(&regions->coarse);
    yard_cell_set_clear(&regions->closed);
    free(regions->parents.items);
    free(regions->members.items);
    *regions = (yard_lattice_regions){0};
}

/* Makes the nodes of the fine cells around one agent, and adds their places to `closed`. */
static bool close_around(yard_lattice *lattice, const yard_agent_state *agent,
                         yard_cell_set *closed)
{
    const yard_nav_grid *grid = lattice->grid;
    const bool has_ramps = yard_nav_has_ramps(lattice->space.walls);
    const double reach = agent->radius + lattice->space.radius + YARD_FINE_MARGIN + 1;
    const yard_rect cells = yard_rect_overlap(
        yard_cells_within(grid->layout, agent->position, reach), yard_nav_floor_cells(grid, 0));
    const int32_t end = has_ramps ? grid->floors.count : agent->floor + 1;
    for (int32_t floor = has_ramps ? 0 : agent->floor; floor < end; floor++) {
        const yard_rect raised = yard_rect_raised(grid->floors, cells, floor);
        if (!yard_meter(lattice->space.crowd->stop, yard_rect_area(cells) * CELL_NS))
            return false;
        for (yard_cell cell = {0, raised.y}; cell.y < raised.y + raised.height; cell.y++) {
            for (cell.x = raised.x; cell.x < raised.x + raised.width; cell.x++) {
                const yard_node_span nodes = yard_lattice_nodes(lattice, cell);
                const yard_cell place = yard_lattice_place_of(lattice, cell);
                if ((nodes.first == nodes.end || lattice->nodes.items[nodes.first].is_fine) &&
                    yard_nav_cost_anywhere(grid, place) && !yard_cell_set_add(closed, place))
                    return false;
            }
        }
    }
    return true;
}

static yard_status close_fine_cells(yard_lattice_regions *regions, yard_lattice *lattice)
{
    const yard_free_space *space = &lattice->space;
    bool ok = yard_cell_set_begin(&regions->closed, lattice->grid);
    for (size_t i = 0; ok && i < space->immobile->agents.count; i++)
        ok = close_around(lattice, &space->immobile->agents.items[i], &regions->closed);
    return ok && !space->is_out_of_memory
               ? yard_toggled_nav_build(&regions->coarse, space->kind->routes, YARD_NAV_GRID_ONLY,
                                        &regions->closed, space->crowd->stop)
               : yard_failure(space->crowd->stop);
}

yard_status yard_regions_open_routes(yard_lattice_regions *regions, const yard_lattice *lattice,
                                     const yard_nav_data **data)
{
    const yard_nav_data *base = lattice->space.kind->routes;
    *data = &regions->routes.data;
    if (regions->routes.data.grid)
        return YARD_OK;
    const yard_status status = yard_toggled_nav_build(&regions->routes, base, YARD_NAV_HIERARCHY,
                                                      &regions->closed, lattice->space.crowd->stop);
    /* Fields are cached under this. */
    yard_hash content = base->content;
    for (size_t i = 0; i < regions->closed.groups.count; i++) {
        const yard_cell_group *group = &regions->closed.groups.items[i];
        content = yard_hash_extend(content, &group->tile, sizeof group->tile);
        content = yard_hash_extend(content, group->rows, sizeof group->rows);
    }
    regions->routes.data.content = content;
    return status;
}

static uint64_t component_of(const yard_lattice_regions *regions, const yard_lattice *lattice,
                             uint32_t node)
{
    return yard_nav_component(regions->coarse.data.grid,
                              yard_lattice_place_of(lattice, lattice->nodes.items[node].cell));
}

static uint32_t root_of(yard_lattice_regions *regions, uint32_t node)
{
    uint32_t *parents = regions->parents.items;
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

static void unite(yard_lattice_regions *regions, uint32_t a, uint32_t b)
{
    const uint32_t root = root_of(regions, b);
    regions->parents.items[root_of(regions, a)] = root;
}

/* Records an edge or a link. False if memory ran out. */
static bool add_edge(yard_lattice_regions *regions, const yard_lattice *lattice, uint32_t from,
                     uint32_t to)
{
    while (regions->parents.count < lattice->nodes.count) {
        const uint32_t node = (uint32_t)regions->parents.count;
        if (!YARD_PUSH(regions->parents, node))
            return false;
    }
    unite(regions, from, to);
    const uint32_t ends[2] = {from, to};
    for (int i = 0; i < 2; i++)
        if (!lattice->nodes.items[ends[i]].is_fine &&
            !YARD_PUSH(regions->members,
                       (yard_component_node){component_of(regions, lattice, ends[i]), ends[i]}))
            return false;
    return true;
}

static bool add_edges(yard_lattice_regions *regions, yard_lattice *lattice)
{
    bool ok = true;
    for (uint32_t node = 0; ok && node < lattice->nodes.count; node++) {
        if (!lattice->nodes.items[node].is_fine)
            continue;
        yard_lattice_connect(lattice, node);
        const yard_lattice_node *own = &lattice->nodes.items[node];
        ok = yard_meter(lattice->space.crowd->stop, NODE_NS) &&
             add_edge(regions, lattice, node, node);
        for (size_t i = 0; ok && i < own->edge_count; i++)
            ok = add_edge(regions, lattice, node, lattice->edges.items[own->first_edge + i].to);
    }
    const yard_link_edges *links = &lattice->grid->link_edges;
    for (uint32_t i = 0; ok && i < links->count; i++) {
        const yard_link_edge *link = &links->items[i];
        const yard_node_span from =
            yard_lattice_nodes(lattice, yard_lattice_cell_of(lattice, link->from));
        const yard_node_span to =
            yard_lattice_nodes(lattice, yard_lattice_cell_of(lattice, link->to));
        ok = yard_meter(lattice->space.crowd->stop, NODE_NS);
        for (uint32_t a = from.first; a < from.end; a++)
            for (uint32_t b = to.first; ok && b < to.end; b++)
                ok = add_edge(regions, lattice, a, b);
    }
    return ok && !lattice->space.is_out_of_memory;
}

static int by_component(const void *first, const void *second)
{
    const yard_component_node *a = first;
    const yard_component_node *b = second;
    return (a->component > b->component) - (a->component < b->component);
}

yard_status yard_regions_find(yard_lattice_regions *regions, yard_lattice *lattice)
{
    const yard_status status = close_fine_cells(regions, lattice);
    if (status != YARD_OK)
        return status;
    if (!YARD_RESERVE(regions->members, 1) || !add_edges(regions, lattice))
        return yard_failure(lattice->space.crowd->stop);
    yard_component_node *members = regions->members.items;
    qsort(members, regions->members.count, sizeof *members, by_component);
    for (size_t i = 1; i < regions->members.count; i++)
        if (members[i].component == members[i - 1].component)
            unite(regions, members[i].node, members[i - 1].node);
    regions->is_found = true;
    return YARD_OK;
}

/* YARD_NO_NODE for a component that touches nothing. */
static uint32_t region_of(yard_lattice_regions *regions, const yard_lattice *lattice, uint32_t node)
{
    if (lattice->nodes.items[node].is_fine)
        return root_of(regions, node);
    const yard_component_node key = {component_of(regions, lattice, node), node};
    const yard_component_node *found =
        bsearch(&key, regions->members.items, regions->members.count, sizeof key, by_component);
    return found ? root_of(regions, found->node) : YARD_NO_NODE;
}

bool yard_regions_join(yard_lattice_regions *regions, const yard_lattice *lattice, uint32_t a,
                       uint32_t b)
{
    const uint32_t region = region_of(regions, lattice, a);
    return region == region_of(regions, lattice, b) &&
           (region != YARD_NO_NODE ||
            component_of(regions, lattice, a) == component_of(regions, lattice, b));
}
