#include "maps/search/access.h"

enum { MAX_SIDE = 4 * YARD_MAX_PLACING_LIMIT + 1, MAX_NODES = MAX_SIDE * MAX_SIDE };
enum { FROM_POSITION = -1, CELL_NS = 4, PIECES_PER_CELL = 4 };

/* Dijkstra's algorithm on a square of nodes, in axial half cells from the centre of `own`. A node
 * is on the floor that the shortest way to it leads to. */
typedef struct {
    yard_collider collider;
    yard_point at;
    yard_cell own;           /* under `at` */
    const yard_cell *wanted; /* NULL for any free cell */
    yard_stop stop;
    bool is_stopped;
    yard_rect nodes;
    int open_count;
    float length[MAX_NODES];
    int16_t parent[MAX_NODES], open[MAX_NODES];
    int8_t floor[MAX_NODES];
} lattice;

static bool backs_out(const yard_collider *collider, yard_segment line)
{
    return yard_back_out(collider, line, INFINITY, false).length >=
               yard_line_length(collider->nav, line.from, line.to) &&
           yard_line_arrives(collider->nav, line);
}

static size_t backing_ns(const yard_nav_grid *nav, double length)
{
    size_t side = (size_t)yard_nav_unit_size(nav) * (yard_nav_is_hex(nav) ? 2 : 1) + 4;
    return (size_t)(length * PIECES_PER_CELL + 1) * 2 * side * side * CELL_NS;
}

static yard_cell node_at(const lattice *search, int number)
{
    return (yard_cell){search->nodes.x + number % search->nodes.width,
                       search->nodes.y + number / search->nodes.width};
}

/* On the floor of `own`. */
static yard_point level_point_of(const lattice *search, yard_cell node)
{
    yard_grid grid = search->collider.nav->layout;
    return yard_point_plus(yard_plane_centre(grid, search->own),
                           yard_plane_from_axial(grid, (yard_point){node.x, node.y}), 0.5);
}

static yard_point point_of(const lattice *search, int number)
{
    return number == FROM_POSITION
               ? search->at
               : yard_point_on_floor(search->collider.nav,
                                     level_point_of(search, node_at(search, number)),
                                     search->floor[number]);
}

static void relax(lattice *search, int from, yard_cell node)
{
    const yard_nav_grid *nav = search->collider.nav;
    if (!yard_rect_holds(search->nodes, node) || search->is_stopped)
        return;
    int to = (int)yard_rect_index(search->nodes, node);
    yard_segment line = {point_of(search, from), level_point_of(search, node)};
    double step = yard_line_length(nav, line.from, line.to);
    float length = (float)step + (from == FROM_POSITION ? 0 : search->length[from]);
    if (length >= search->length[to] || length > (float)yard_placing_limit(nav))
        return;
    search->is_stopped = !yard_meter(search->stop, backing_ns(nav, step));
    line.to = yard_line_end(nav, line.from, line.to);
    if (!backs_out(&search->collider, line))
        return;
    if (isinf(search->length[to]))
        search->open[search->open_count++] = (int16_t)to;
    search->length[to] = length;
    search->parent[to] = (int16_t)from;
    search->floor[to] = (int8_t)yard_point_floor(nav, line.to);
}

/* The open nodes are few, and each costs far more to expand than to look at. */
static int pop_nearest(lattice *search)
{
    int best = 0;
    for (int i = 1; i < search->open_count; i++)
        if (search->length[search->open[i]] < search->length[search->open[best]])
            best = i;
    int number = search->open[best];
    search->open[best] = search->open[--search->open_count];
    return number;
}

static bool is_place(const lattice *search, int number, yard_cell *cell)
{
    const yard_nav_grid *nav = search->collider.nav;
    yard_cell node = node_at(search, number);
    *cell = yard_plane_cell(nav->layout, point_of(search, number));
    return node.x % 2 == 0 && node.y % 2 == 0 &&
           (search->wanted ? yard_cell_equal(*cell, *search->wanted)
                           : yard_nav_cost_anywhere(nav, *cell) > 0);
}

static void trace(const lattice *search, int last, yard_access *access)
{
    yard_point backwards[YARD_COUNT_OF(access->points)];
    size_t count = 0;
    for (int at = search->parent[last]; at != FROM_POSITION; at = search->parent[at])
        if (search->length[at] > 0)
            backwards[count++] = point_of(search, at);
    *access = (yard_access){1, {search->at}};
    while (count > 0)
        access->points[access->count++] = backwards[--count];
}

static yard_status search_lattice(const yard_nav_grid *nav, yard_point at, const yard_cell *wanted,
                                  yard_cell *cell, yard_access *access, yard_stop stop)
{
    lattice search; /* too large to zero */
    search.collider = yard_collider_of(nav, false);
    search.at = at;
    search.own = yard_plane_cell(nav->layout, at);
    search.wanted = wanted;
    search.stop = stop;
    search.is_stopped = false;
    search.nodes = yard_rect_grown(yard_rect_of((yard_cell){0, 0}), 2 * yard_placing_limit(nav));
    search.open_count = 0;
    for (size_t i = 0; i < yard_rect_area(search.nodes); i++)
        search.length[i] = INFINITY;
    for (yard_cell node = {0, -2}; node.y <= 2; node.y++)
        for (node.x = -2; node.x <= 2; node.x++)
            relax(&search, FROM_POSITION, node);
    while (search.open_count > 0 && !search.is_stopped) {
        int number = pop_nearest(&search);
        if (is_place(&search, number, cell)) {
            trace(&search, number, access);
            return YARD_OK;
        }
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
            relax(&search, number, yard_cell_moved(node_at(&search, number), direction, 1));
    }
    return search.is_stopped ? YARD_STOPPED : YARD_UNREACHABLE;
}

static bool goes_straight(const yard_nav_grid *nav, yard_point at, yard_cell cell, yard_stop stop)
{
    const yard_collider collider = yard_collider_of(nav, false);
    yard_segment line = {at, yard_plane_centre(nav->layout, cell)};
    double length = yard_line_length(nav, line.from, line.to);
    if (length > yard_placing_limit(nav))
        return false;
    yard_meter_only(stop, backing_ns(nav, length));
    return yard_collider_can_sweep(&collider, line) || backs_out(&collider, line);
}

/* The square of the distance to the nearest of some places, of which the first in reading order
 * wins a tie; or infinity. */
static double find_nearest_in(const yard_nav_grid *nav, yard_point at, yard_rect box,
                              yard_cell *nearest)
{
    double min = INFINITY;
    for (yard_cell cell = {0, box.y}; cell.y < box.y + box.height; cell.y++) {
        for (cell.x = box.x; cell.x < box.x + box.width; cell.x++) {
            yard_point apart = yard_point_minus(yard_plane_centre(nav->layout, cell), at);
            yard_cell place = cell;
            if (yard_dot(apart, apart) < min && yard_line_reaches_place(nav, at, &place)) {
                min = yard_dot(apart, apart);
                *nearest = place;
            }
        }
    }
    return min;
}

/* False if none is near. */
static bool find_nearest(const yard_nav_grid *nav, yard_point at, yard_cell *nearest)
{
    const yard_rect own = yard_rect_of(yard_plane_cell(nav->layout, at));
    const yard_rect floor = yard_nav_floor_cells(nav, yard_point_floor(nav, at));
    const int32_t limit = yard_placing_limit(nav);
    for (int32_t steps = 1;; steps = yard_min(2 * steps, limit)) {
        const double min = find_nearest_in(
            nav, at, yard_rect_overlap(yard_rect_grown(own, steps), floor), nearest);
        /* No place outside the box is as near as that. */
        if (steps == limit || sqrt(min) < steps * YARD_HEX_LINE_SPACING)
            return !isinf(min);
    }
}

/* Whether the place under a point is free, and the unit is on its surface. */
static bool has_own_place(const yard_nav_grid *nav, yard_point at, yard_cell *place)
{
    *place = yard_plane_cell(nav->layout, at);
    return yard_line_reaches_place(nav, at, place);
}

yard_status yard_access_choose(const yard_nav_grid *nav, yard_point at, yard_cell *cell,
                               yard_stop stop)
{
    if (has_own_place(nav, at, cell))
        return YARD_OK;
    if (!yard_meter(stop, backing_ns(nav, 1)))
        return YARD_STOPPED;
    if (!find_nearest(nav, at, cell))
        return YARD_UNREACHABLE;
    yard_access unused;
    return goes_straight(nav, at, *cell, stop) ? YARD_OK
                                               : search_lattice(nav, at, NULL, cell, &unused, stop);
}

yard_status yard_access_find(const yard_nav_grid *nav, yard_point at, yard_cell cell,
                             yard_access *access, yard_stop stop)
{
    yard_cell own;
    bool is_own = has_own_place(nav, at, &own) && yard_cell_equal(cell, own);
    access->count = yard_distance(at, yard_plane_centre(nav->layout, cell)) > 0;
    access->points[0] = at;
    /* Going to the middle of a cell takes a unit of one cell away from all that it overlaps. */
    if (access->count == 0 || (is_own && yard_unit_is_one_cell(nav->shape, nav->layout)) ||
        goes_straight(nav, at, cell, stop))
        return YARD_OK;
    yard_cell found;
    yard_status status = search_lattice(nav, at, &cell, &found, access, stop);
    if (status == YARD_UNREACHABLE && !is_own)
        access->count = 0;
    return status == YARD_UNREACHABLE && is_own ? YARD_OK : status;
}

double yard_access_cost(const yard_nav_grid *nav, const yard_access *access, yard_cell cell,
                        bool is_reversed)
{
    yard_bend bends[YARD_COUNT_OF(access->points) + 1];
    for (size_t i = 0; i <= access->count; i++)
        bends[is_reversed ? access->count - i : i] = (yard_bend){
            i < access->count ? access->points[i] : yard_plane_centre(nav->layout, cell),
            YARD_WALKED};
    return yard_polyline_cost(nav->without_margin,
                              &(yard_polyline){bends, .count = access->count + 1});
}
