/* What the two ends can see is scanned only as far as a path of the length in hand could go, and
 * further when the search passes that length. */
#include "maps/search/visibility/any_angle.h"

#include <stdlib.h>

enum { EXPANSIONS_PER_STOP_CHECK = 64, KEPT_NODES = 1 << 20 };
enum { FIRST_DETOUR_DIVISOR = 32, DETOUR_GROWTH = 3 };
enum { NODE_BITS = 26, NODE_MASK = (1 << NODE_BITS) - 1 }; /* fits every cell having a corner */
#define FROM_START UINT32_MAX

typedef struct {
    yard_any_angle *memory;
    const yard_nav_grid *nav;
    const yard_corner_graph *graph;
    yard_point start;
    const yard_point *goals;
    size_t goal_count;
    const double *bias;
    double min_bias, max_length;
    double scanned;      /* the length of path that the scans so far are enough for; 0 before any */
    yard_point min, max; /* of the box around the goals */
    double shortest;     /* with its goal's bias */
    uint32_t last_node;
    size_t goal;
} request;

void yard_any_angle_clear(yard_any_angle *search)
{
    yard_scan_clear(&search->scan);
    for (int i = 0; i < 8; i++)
        free(search->unscanned[i / 4][i % 4].items);
    free(search->page_of_tile.items);
    free(search->pages.items);
    free(search->nodes.items);
    free(search->open.items);
    *search = (yard_any_angle){0};
}

const char *yard_any_angle_why_unsupported(const yard_nav_grid *nav)
{
    if (yard_nav_is_hex(nav))
        return "it is a hex grid";
    if (!yard_nav_is_even(nav))
        return "its free cells do not all cost the same";
    if (nav->component_tree->has_fences)
        return "it has fences";
    return nav->link_edges.count ? "it has links" : NULL;
}

static const yard_corner_page *add_page(const request *search, yard_cell tile)
{
    yard_any_angle *memory = search->memory;
    yard_corner_page page = {(uint32_t)yard_nav_tile_number(search->nav, tile),
                             (uint32_t)memory->nodes.count, yard_corners_in(search->graph, tile)};
    if (!page.corners ||
        !YARD_RESERVE(memory->nodes, memory->nodes.count + page.corners->slot_count / 2) ||
        !YARD_PUSH(memory->pages, page))
        return NULL;
    for (uint32_t i = 0; i < page.corners->slot_count / 2; i++)
        memory->nodes.items[memory->nodes.count++] = (yard_corner_node){.length = INFINITY};
    memory->page_of_tile.items[page.tile] = (uint32_t)memory->pages.count;
    return &memory->pages.items[memory->pages.count - 1];
}

/* Valid until the next call, as the nodes are. NULL if memory ran out. */
static inline const yard_corner_page *page_for(const request *search, yard_cell corner)
{
    uint32_t page =
        search->memory->page_of_tile.items[yard_nav_tile_number(search->nav, yard_tile_of(corner))];
    return page ? &search->memory->pages.items[page - 1] : add_page(search, yard_tile_of(corner));
}

static yard_point point_of(yard_corner_edge corner)
{
    return (yard_point){corner.x, corner.y};
}

static double gap_between(double at, double min, double max)
{
    double inside = at > min ? at : min;
    return at - (inside < max ? inside : max);
}

/* Lengths are in the order of their bits. A key keeps eight digits, so a node can be reached by a
 * shade less after it is closed, and is then opened again. */
static uint64_t key_of(double length)
{
    uint64_t bits;
    memcpy(&bits, &length, sizeof bits);
    return bits & ~(uint64_t)NODE_MASK;
}

static inline bool offer(const request *search, yard_corner_edge corner, double so_far,
                         yard_point leg, uint32_t parent)
{
    yard_any_angle *memory = search->memory;
    const yard_corner_page *page = page_for(search, (yard_cell){corner.x, corner.y});
    if (!page)
        return false;
    uint32_t number = page->first_node + corner.slot / 2;
    yard_corner_node *node = &memory->nodes.items[number];
    double spare = node->length * (1 - 1e-13) - so_far;
    if (yard_dot(leg, leg) >= spare * fabs(spare))
        return true;
    double length = so_far + yard_length(leg);
    *node = (yard_corner_node){length, parent, node->goal, corner, false};
    double whole =
        length + yard_length((yard_point){gap_between(corner.x, search->min.x, search->max.x),
                                          gap_between(corner.y, search->min.y, search->max.y)});
    return whole >= search->shortest || whole > search->max_length ||
           yard_word_heap_push(&memory->open, key_of(whole) | number);
}

/* How far into a quadrant a path to `towards` can go if it is `length` long: the ellipse's radius.
 */
static double reach_into(unsigned quadrant, yard_point towards, double length)
{
    yard_point ahead = {fmax(0, towards.x * yard_step(quadrant).x),
                        fmax(0, towards.y * yard_step(quadrant).y)};
    return isinf(length) ? length
                         : (length * length - yard_dot(towards, towards)) /
                               (2 * (length - yard_length(ahead)));
}

static bool scan_around(const request *search, yard_point point, bool is_goal, double length)
{
    yard_scan *scan = &search->memory->scan;
    yard_point towards = yard_point_minus(is_goal ? search->start : search->goals[0], point);
    yard_scan_begin(scan);
    for (unsigned quadrant = YARD_SOUTH_EAST; quadrant < YARD_DIRECTIONS; quadrant += 2) {
        yard_cone_list *rest = &search->memory->unscanned[is_goal][quadrant / 2];
        if (search->scanned == 0) {
            rest->count = 0;
            scan->out_of_memory |= !YARD_PUSH(*rest, yard_whole_quadrant(point, quadrant));
            yard_scan_ray(scan, search->nav, point, quadrant - 1);
        }
        double reach =
            is_goal || search->goal_count == 1 ? reach_into(quadrant, towards, length) : length;
        yard_scan_further(scan, search->nav, point, quadrant, reach, rest);
    }
    return !scan->out_of_memory;
}

/* Counted from the least, since the heuristic has none. */
static double bias_of(const request *search, size_t goal)
{
    return search->bias ? search->bias[goal] - search->min_bias : 0;
}

static double straight_to(const request *search, yard_point from, size_t goal)
{
    return yard_distance(from, search->goals[goal]) + bias_of(search, goal);
}

static void offer_end(request *search, double length, uint32_t last_node, size_t goal)
{
    if (length <= search->max_length && length + bias_of(search, goal) < search->shortest) {
        search->shortest = length + bias_of(search, goal);
        search->last_node = last_node;
        search->goal = goal;
    }
}

static bool join_goal(request *search, size_t goal, double length)
{
    const yard_scan *scan = &search->memory->scan;
    if (!scan_around(search, search->goals[goal], true, length))
        return false;
    for (size_t i = 0; i < scan->corners.count; i++) {
        yard_cell corner = scan->corners.items[i];
        yard_point at = {corner.x, corner.y};
        const yard_corner_page *page = page_for(search, corner);
        if (!page)
            return false;
        yard_corner_node *node =
            &search->memory->nodes
                 .items[page->first_node + yard_corner_slot(page->corners, corner, at) / 2];
        if (!node->goal || straight_to(search, at, goal) < straight_to(search, at, node->goal - 1))
            node->goal = (uint32_t)goal + 1;
        if (node->is_closed)
            offer_end(search, node->length + yard_distance(at, search->goals[goal]),
                      (uint32_t)(node - search->memory->nodes.items), goal);
    }
    return true;
}

static bool join_start(const request *search, double length)
{
    const yard_scan *scan = &search->memory->scan;
    if (!scan_around(search, search->start, false, length))
        return false;
    for (size_t i = 0; i < scan->corners.count; i++) {
        yard_cell corner = scan->corners.items[i];
        yard_point heading = yard_point_minus((yard_point){corner.x, corner.y}, search->start);
        const yard_corner_page *page = page_for(search, corner);
        if (!page || !offer(search,
                            (yard_corner_edge){(int16_t)corner.x, (int16_t)corner.y,
                                               yard_corner_slot(page->corners, corner, heading)},
                            0, heading, FROM_START))
            return false;
    }
    return true;
}

/* Only edges that turn round the corner, or go straight on, keep the path taut. */
static bool expand(request *search, uint32_t number)
{
    yard_any_angle *memory = search->memory;
    memory->nodes.items[number].is_closed = true;
    const yard_corner_node node = memory->nodes.items[number];
    yard_point at = point_of(node.corner);
    if (node.goal)
        offer_end(search, node.length + yard_distance(at, search->goals[node.goal - 1]), number,
                  node.goal - 1);
    const yard_corner_tile *tile =
        page_for(search, (yard_cell){node.corner.x, node.corner.y})->corners;
    const yard_corner_list *list =
        yard_corner_edges(search->graph, &memory->scan, tile, node.corner);
    if (!list)
        return false;
    yard_point before = node.parent == FROM_START
                            ? search->start
                            : point_of(memory->nodes.items[node.parent].corner);
    yard_point heading = yard_point_times(yard_point_minus(at, before), list->winding);
    for (const yard_corner_edge *edge = list->edges; edge < list->edges + list->count; edge++) {
        yard_point onwards = yard_point_minus(point_of(*edge), at);
        if (yard_cross(heading, onwards) < 0)
            break;
        if (!offer(search, *edge, node.length, onwards, number))
            return false;
    }
    return true;
}

/* Returns the distance to the nearest goal, or a negative one if it is told to stop. */
static double try_straight_lines(request *search, yard_stop stop)
{
    double straightest = INFINITY;
    for (size_t goal = 0; goal < search->goal_count; goal++) {
        if (goal % EXPANSIONS_PER_STOP_CHECK == 1 && yard_stop_asked(stop))
            return -1;
        yard_point at = search->goals[goal];
        search->min = (yard_point){fmin(search->min.x, at.x), fmin(search->min.y, at.y)};
        search->max = (yard_point){fmax(search->max.x, at.x), fmax(search->max.y, at.y)};
        double length = yard_distance(search->start, at);
        straightest = fmin(straightest, length + bias_of(search, goal));
        if (length + bias_of(search, goal) < search->shortest &&
            (length == 0 ||
             !isinf(yard_line_measure(search->nav, search->start, at, UINT32_MAX).cost)))
            offer_end(search, length, FROM_START, goal);
    }
    return straightest;
}

static yard_status join_ends(request *search, double length, yard_stop stop)
{
    for (size_t goal = 0; goal < search->goal_count; goal++) {
        if (goal % EXPANSIONS_PER_STOP_CHECK == 1 && yard_stop_asked(stop))
            return YARD_STOPPED;
        if (straight_to(search, search->start, goal) < search->shortest &&
            yard_distance(search->start, search->goals[goal]) <= search->max_length &&
            !join_goal(search, goal, length))
            return YARD_ERR_NOMEM;
    }
    bool ok = join_start(search, length);
    search->scanned = length;
    return ok ? YARD_OK : YARD_ERR_NOMEM;
}

static yard_status expand_within_scans(request *search, yard_stop stop)
{
    yard_word_heap *open = &search->memory->open;
    for (size_t expansions = 1;
         open->count > 0 &&
         open->items[0] <= (key_of(fmin(search->shortest, search->scanned)) | NODE_MASK);
         expansions++) {
        uint32_t best = yard_word_heap_pop(open) & NODE_MASK;
        if (!search->memory->nodes.items[best].is_closed && !expand(search, best))
            return YARD_ERR_NOMEM;
        if (expansions % EXPANSIONS_PER_STOP_CHECK == 0 && yard_stop_asked(stop))
            return YARD_STOPPED;
    }
    return YARD_OK;
}

static yard_status explore(request *search, yard_stop stop)
{
    double straightest = try_straight_lines(search, stop);
    double detour = search->goal_count == 1 ? 1 + straightest / FIRST_DETOUR_DIVISOR : INFINITY;
    yard_status status = straightest < 0 ? YARD_STOPPED : YARD_OK;
    while (status == YARD_OK && search->shortest > fmax(straightest, search->scanned)) {
        status = join_ends(search, fmin(straightest + detour, search->shortest), stop);
        if (status == YARD_OK)
            status = expand_within_scans(search, stop);
        detour = detour > 4 * YARD_MAX_SIDE ? INFINITY : detour * DETOUR_GROWTH;
    }
    /* A corner's best goal may have been too far from it, and another not. */
    if (status == YARD_OK && search->shortest > straightest && !isinf(search->max_length)) {
        search->scanned = 0;
        status = join_ends(search, search->shortest, stop);
    }
    if (status != YARD_OK || !isinf(search->shortest))
        return status;
    return isinf(search->max_length) ? YARD_UNREACHABLE : YARD_OVER_BUDGET;
}

/* A point at which the path goes straight on is replaced. */
static bool add_point(yard_polyline *path, yard_point point)
{
    const yard_bend *end = path->items + path->count;
    if (path->count >= 2 && yard_cross(yard_point_minus(end[-1].point, end[-2].point),
                                       yard_point_minus(point, end[-1].point)) == 0)
        path->count--;
    return YARD_PUSH(*path, (yard_bend){point, YARD_WALKED});
}

static bool trace(const request *search, yard_polyline *path)
{
    const yard_corner_node *nodes = search->memory->nodes.items;
    path->count = 0;
    bool ok = YARD_PUSH(*path, (yard_bend){search->goals[search->goal], YARD_WALKED});
    for (uint32_t at = search->last_node; ok && at != FROM_START; at = nodes[at].parent)
        ok = add_point(path, point_of(nodes[at].corner));
    ok = ok && (yard_distance(search->start, search->goals[search->goal]) == 0 ||
                add_point(path, search->start));
    for (size_t low = 0, high = path->count; ok && low + 1 < high; low++) {
        yard_bend bend = path->items[low];
        path->items[low] = path->items[--high];
        path->items[high] = bend;
    }
    return ok;
}

yard_status yard_any_angle_find(yard_any_angle *search, const yard_corner_graph *graph,
                                yard_point from, yard_plane_goals goals, yard_stop stop,
                                yard_polyline *path)
{
    if (!YARD_EXTEND(search->page_of_tile, yard_nav_tile_count(graph->grid)))
        return YARD_ERR_NOMEM;
    request current = {.memory = search,
                       .nav = graph->grid,
                       .graph = graph,
                       .start = from,
                       .goals = goals.points,
                       .goal_count = goals.count,
                       .bias = goals.bias,
                       .min_bias = INFINITY,
                       .max_length = goals.max_length,
                       .min = {INFINITY, INFINITY},
                       .max = {-INFINITY, -INFINITY},
                       .shortest = INFINITY};
    for (size_t i = 0; goals.bias && i < goals.count; i++)
        current.min_bias = fmin(current.min_bias, goals.bias[i]);
    yard_status status = explore(&current, stop);
    if (status == YARD_OK && !trace(&current, path))
        status = YARD_ERR_NOMEM;
    for (size_t i = 0; i < search->pages.count; i++)
        search->page_of_tile.items[search->pages.items[i].tile] = 0;
    if (search->nodes.count > KEPT_NODES)
        yard_any_angle_clear(search);
    search->pages.count = search->nodes.count = search->open.count = 0;
    return status;
}
