#include "maps/crowd/steer/routes/lattice.h"

#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/crowd/steer/routes/guide.h"
#include "maps/nav/wall_distance.h"

enum { QUARTERS = 4, COUNT_BITS = 3 };

/* The longest edges, before retraction: between two fine nodes, and from one to a place. */
static const double fine_edge = 0.8;
static const double mixed_edge = 1.5;

static bool is_too_wide(const yard_free_space *space)
{
    return space->radius > YARD_MAX_UNIT_SIZE / 2.0;
}

bool yard_lattice_differs_from_grid(const yard_free_space *space)
{
    return space->kind &&
           (space->kind->thinnest_routes != space->kind->routes || is_too_wide(space));
}

bool yard_lattice_begin(yard_lattice *lattice, const yard_free_space *space, yard_point around)
{
    const double max_cells = 1 << 20;
    const yard_free_space *own = &lattice->space;
    if (own->immobile == space->immobile && own->kind == space->kind &&
        own->radius == space->radius &&
        (space->kind || yard_distance(around, lattice->origin) < max_cells * space->scale))
        return true;
    lattice->space = *space;
    lattice->grid = space->kind ? space->kind->routes->grid : NULL;
    /* A whole number of cells from 0, so that they stay put as the agent moves. */
    lattice->origin = (yard_point){floor(around.x / space->scale) * space->scale,
                                   floor(around.y / space->scale) * space->scale};
    lattice->nodes.count = lattice->edges.count = 0;
    yard_cell_pages_clear(&lattice->pages);
    return false;
}

void yard_lattice_clear(yard_lattice *lattice)
{
    yard_cell_pages_clear(&lattice->pages);
    free(lattice->nodes.items);
    free(lattice->edges.items);
}

yard_cell yard_lattice_cell(const yard_lattice *lattice, yard_point point)
{
    const double far = YARD_MAX_STEER_COORDINATE;
    if (lattice->grid)
        return yard_plane_cell(lattice->grid->layout, point);
    point = yard_point_times(yard_point_minus(point, lattice->origin), 1 / lattice->space.scale);
    return yard_cell_under(
        yard_nearest_in_box(point, (yard_point){-far, -far}, (yard_point){far, far}));
}

/* Where a node is before it is retracted. The quarter of a place is QUARTERS. */
static yard_point home_of(const yard_lattice *lattice, yard_cell cell, unsigned quarter)
{
    const yard_nav_grid *grid = lattice->grid;
    if (grid && quarter == QUARTERS)
        return yard_centre_on(grid, yard_lattice_place_of(lattice, cell));
    const yard_point centre =
        grid ? yard_plane_centre(grid->layout, cell)
             : yard_point_plus(lattice->origin, yard_centre_of(cell), lattice->space.scale);
    const yard_point corner = {quarter & 1 ? 1 : -1, quarter & 2 ? 1 : -1};
    return yard_point_plus(centre, corner, quarter == QUARTERS ? 0 : lattice->space.scale / 4);
}

static bool is_fine(const yard_lattice *lattice, yard_cell cell)
{
    const yard_free_space *space = &lattice->space;
    const yard_point point = home_of(lattice, cell, QUARTERS);
    const double reach = space->radius + YARD_FINE_MARGIN * space->scale;
    return yard_immobile_is_near(space->immobile, point, reach) ||
           (yard_lattice_differs_from_grid(space) &&
            (is_too_wide(space) || yard_space_radius_at(space, point) < space->radius) &&
            yard_wall_is_within(space->walls, (yard_segment){point, point}, reach));
}

static void add_nodes(yard_lattice *lattice, yard_cell cell)
{
    const yard_nav_grid *grid = lattice->grid;
    yard_free_space *space = &lattice->space;
    const uint32_t of_cell = grid ? yard_nav_cost_anywhere(space->walls, cell) : 1;
    if (!of_cell)
        return;
    const uint32_t of_place =
        grid ? yard_nav_cost_anywhere(grid, yard_lattice_place_of(lattice, cell)) : 1;
    yard_lattice_node node = {.cell = cell,
                              .ground_cost = (uint16_t)(of_place ? of_place : of_cell),
                              .is_fine = is_fine(lattice, cell)};
    for (node.quarter = node.is_fine ? 0 : QUARTERS; node.quarter < QUARTERS + !node.is_fine;
         node.quarter++) {
        node.point = home_of(lattice, cell, node.quarter);
        if (node.is_fine ? yard_space_retract(space, &node.point, space->scale / 2) : of_place > 0)
            space->is_out_of_memory |= !YARD_PUSH(lattice->nodes, node);
    }
}

yard_node_span yard_lattice_nodes(yard_lattice *lattice, yard_cell cell)
{
    yard_cell_page *page = yard_cell_page_of(&lattice->pages, cell);
    lattice->space.is_out_of_memory |= !page;
    if (!page)
        return (yard_node_span){0, 0};
    /* The first node plus 1, and their count. */
    uint32_t *entry = &page->numbers[cell.y & (YARD_TILE - 1)][cell.x & (YARD_TILE - 1)];
    if (!*entry) {
        const uint32_t first = (uint32_t)lattice->nodes.count;
        add_nodes(lattice, cell);
        *entry = (first + 1) << COUNT_BITS | ((uint32_t)lattice->nodes.count - first);
    }
    const uint32_t first = (*entry >> COUNT_BITS) - 1;
    return (yard_node_span){first, first + *entry % (1 << COUNT_BITS)};
}

/* Whether a point can go from a free cell to the next, by either side of a square's corner. */
static bool find_next_cell(const yard_lattice *lattice, yard_cell cell, unsigned direction,
                           yard_cell *next)
{
    const yard_nav_grid *walls = lattice->space.walls;
    *next = yard_cell_moved(cell, direction, 1);
    if (!walls)
        return true;
    if (!yard_is_diagonal(direction) || yard_nav_is_hex(walls)) {
        *next = yard_nav_neighbour(walls, cell, direction);
        return yard_step_cost_sum(walls, cell, direction);
    }
    const unsigned sides[2] = {direction - 1, (direction + 1) % YARD_DIRECTIONS};
    for (int i = 0; i < 2; i++) {
        yard_cell between;
        if (find_next_cell(lattice, cell, sides[i], &between) &&
            find_next_cell(lattice, between, sides[!i], next))
            return true;
    }
    return false;
}

size_t yard_lattice_around(yard_lattice *lattice, yard_cell cell,
                           yard_node_span spans[YARD_DIRECTIONS + 1])
{
    size_t count = 0;
    spans[count++] = yard_lattice_nodes(lattice, cell);
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        yard_cell next;
        if (find_next_cell(lattice, cell, direction, &next))
            spans[count++] = yard_lattice_nodes(lattice, next);
    }
    return count;
}

static void add_edge(yard_lattice *lattice, uint32_t to, double cost)
{
    lattice->space.is_out_of_memory |=
        !YARD_PUSH(lattice->edges, (yard_lattice_edge){to, (float)cost});
}

/* Returns whether a cell beside it may be fine. */
static bool add_steps(yard_lattice *lattice, yard_cell cell)
{
    const yard_nav_grid *grid = lattice->grid;
    const yard_cell place = grid ? yard_lattice_place_of(lattice, cell) : cell;
    bool is_beside_fine = false;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        const uint32_t sum = grid ? yard_step_cost_sum(grid, place, direction) : 2;
        is_beside_fine |= !sum;
        if (!sum)
            continue;
        const yard_node_span next = yard_lattice_nodes(
            lattice, grid
                         ? yard_lattice_cell_of(lattice, yard_nav_neighbour(grid, place, direction))
                         : yard_cell_moved(cell, direction, 1));
        if (next.first == next.end || lattice->nodes.items[next.first].is_fine)
            is_beside_fine = true;
        else
            add_edge(lattice, next.first,
                     grid ? yard_lattice_step_cost(grid, sum, direction)
                          : lattice->space.scale * (yard_is_diagonal(direction) ? M_SQRT2 : 1));
    }
    return is_beside_fine;
}

/* An edge is tested once, from the end that is connected first. */
static bool has_edge(yard_lattice *lattice, uint32_t from, uint32_t to)
{
    const yard_lattice_node *a = &lattice->nodes.items[from];
    const yard_lattice_node *b = &lattice->nodes.items[to];
    yard_free_space *space = &lattice->space;
    if (from == to || (!a->is_fine && !b->is_fine) ||
        yard_space_distance(space, home_of(lattice, a->cell, a->quarter),
                            home_of(lattice, b->cell, b->quarter)) >
            space->scale * (a->is_fine && b->is_fine ? fine_edge : mixed_edge))
        return false;
    for (size_t i = 0; b->has_edges && i < b->edge_count; i++)
        if (lattice->edges.items[b->first_edge + i].to == from)
            return true;
    return !b->has_edges && yard_space_can_pass(space, (yard_segment){a->point, b->point}, 0, NULL);
}

void yard_lattice_connect(yard_lattice *lattice, uint32_t node)
{
    if (lattice->nodes.items[node].has_edges)
        return;
    const yard_cell cell = lattice->nodes.items[node].cell;
    const uint32_t first = (uint32_t)lattice->edges.count;
    yard_node_span spans[YARD_DIRECTIONS + 1];
    const size_t count = lattice->nodes.items[node].is_fine || add_steps(lattice, cell)
                             ? yard_lattice_around(lattice, cell, spans)
                             : 0;
    yard_lattice_node *own = &lattice->nodes.items[node];
    for (size_t i = 0; i < count; i++) {
        for (uint32_t to = spans[i].first; to < spans[i].end; to++) {
            const yard_lattice_node *other = &lattice->nodes.items[to];
            if (has_edge(lattice, node, to))
                add_edge(lattice, to,
                         yard_space_distance(&lattice->space, own->point, other->point) *
                             (own->ground_cost + other->ground_cost) / 2);
        }
    }
    own->first_edge = first;
    own->edge_count = (uint8_t)(lattice->edges.count - first);
    own->has_edges = true;
}
