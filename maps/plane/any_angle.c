#include "maps/plane/any_angle.h"

#include <stdlib.h>

enum { EXPANSIONS_PER_STOP_CHECK = 64, KEPT_NODES = 1 << 20 };
#define FROM_START UINT32_MAX

typedef struct {
    yard_any_angle *memory;
    const yard_view *view;
    yard_point start;
    const yard_point *goals;
    yard_point least, most; /* of the box around the goals */
    double shortest;
    uint32_t last_node;
    size_t goal;
} quest;

void yard_any_angle_clear(yard_any_angle *search)
{
    yard_scan_clear(&search->scan);
    free(search->page_of_tile.items);
    free(search->pages.items);
    free(search->nodes.items);
    free(search->open.items);
    *search = (yard_any_angle){0};
}

const char *yard_any_angle_obstacle(const yard_view *view)
{
    if (yard_view_is_hex(view))
        return "it is a hex grid";
    if (!yard_view_is_even(view))
        return "its free cells do not all cost the same";
    if (view->regions->has_fences)
        return "it has fences";
    return view->hops.count ? "it has links" : NULL;
}

static const yard_corner_page *add_page(const quest *search, yard_cell tile)
{
    yard_any_angle *memory = search->memory;
    yard_corner_page page = {(uint32_t)yard_view_tile_number(search->view, tile),
                             (uint32_t)memory->nodes.count, yard_corners_in(search->view, tile)};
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
static inline const yard_corner_page *page_for(const quest *search, yard_cell corner)
{
    uint32_t page = search->memory->page_of_tile
                        .items[yard_view_tile_number(search->view, yard_tile_of(corner))];
    return page ? &search->memory->pages.items[page - 1] : add_page(search, yard_tile_of(corner));
}

static yard_point point_of(yard_corner_edge corner)
{
    return (yard_point){corner.x, corner.y};
}

static double gap_between(double at, double least, double most)
{
    return at < least ? least - at : at > most ? at - most : 0;
}

static inline bool offer(const quest *search, yard_corner_edge corner, double length,
                         uint32_t parent)
{
    yard_any_angle *memory = search->memory;
    const yard_corner_page *page = page_for(search, (yard_cell){corner.x, corner.y});
    if (!page)
        return false;
    uint32_t number = page->first_node + corner.slot / 2;
    yard_corner_node *node = &memory->nodes.items[number];
    if (length >= node->length)
        return true;
    *node = (yard_corner_node){length, parent, node->goal, corner, false};
    double whole =
        length + yard_length((yard_point){gap_between(corner.x, search->least.x, search->most.x),
                                          gap_between(corner.y, search->least.y, search->most.y)});
    /* Lengths that are not negative are in the order of their bits. */
    uint64_t key;
    memcpy(&key, &whole, sizeof key);
    return whole >= search->shortest ||
           yard_heap_push(&memory->open, (yard_heap_item){key, number});
}

static bool scan_around(const quest *search, yard_point point)
{
    yard_scan *scan = &search->memory->scan;
    yard_scan_begin(scan);
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2) {
        yard_scan_ray(scan, search->view, point, direction);
        yard_scan_quadrant(scan, search->view, point, direction + 1);
    }
    return !scan->out_of_memory;
}

static void offer_end(quest *search, double length, uint32_t last_node, size_t goal)
{
    if (length < search->shortest) {
        search->shortest = length;
        search->last_node = last_node;
        search->goal = goal;
    }
}

static bool join_goal(const quest *search, size_t goal)
{
    const yard_scan *scan = &search->memory->scan;
    if (!scan_around(search, search->goals[goal]))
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
        if (!node->goal || yard_distance(at, search->goals[goal]) <
                               yard_distance(at, search->goals[node->goal - 1]))
            node->goal = (uint32_t)goal + 1;
    }
    return true;
}

static bool join_start(const quest *search)
{
    const yard_scan *scan = &search->memory->scan;
    if (!scan_around(search, search->start))
        return false;
    for (size_t i = 0; i < scan->corners.count; i++) {
        yard_cell corner = scan->corners.items[i];
        yard_point heading = yard_point_minus((yard_point){corner.x, corner.y}, search->start);
        const yard_corner_page *page = page_for(search, corner);
        if (!page || !offer(search,
                            (yard_corner_edge){(int16_t)corner.x, (int16_t)corner.y,
                                               yard_corner_slot(page->corners, corner, heading)},
                            yard_length(heading), FROM_START))
            return false;
    }
    return true;
}

/* Only edges that turn round the corner, or go straight on, keep the path taut. */
static bool expand(quest *search, uint32_t number)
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
        yard_corner_edges(search->view, &memory->scan, tile, node.corner);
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
        if (!offer(search, *edge, node.length + yard_length(onwards), number))
            return false;
    }
    return true;
}

static yard_status join_ends(quest *search, size_t goal_count, yard_stop stop)
{
    double straightest = INFINITY;
    for (size_t goal = 0; goal < goal_count; goal++) {
        yard_point at = search->goals[goal];
        search->least = (yard_point){fmin(search->least.x, at.x), fmin(search->least.y, at.y)};
        search->most = (yard_point){fmax(search->most.x, at.x), fmax(search->most.y, at.y)};
        double length = yard_distance(search->start, at);
        straightest = fmin(straightest, length);
        if (length < search->shortest &&
            (length == 0 ||
             !isinf(yard_line_measure(search->view, search->start, at, UINT32_MAX).cost)))
            offer_end(search, length, FROM_START, goal);
    }
    if (search->shortest <= straightest)
        return YARD_OK;
    for (size_t goal = 0; goal < goal_count; goal++) {
        if (goal % EXPANSIONS_PER_STOP_CHECK == 1 && yard_stop_asked(stop))
            return YARD_STOPPED;
        if (yard_distance(search->start, search->goals[goal]) < search->shortest &&
            !join_goal(search, goal))
            return YARD_ERR_NOMEM;
    }
    return join_start(search) ? YARD_OK : YARD_ERR_NOMEM;
}

static yard_status explore(quest *search, yard_stop stop)
{
    yard_any_angle *memory = search->memory;
    for (size_t expansions = 1; memory->open.count > 0; expansions++) {
        yard_heap_item best = yard_heap_pop(&memory->open);
        double whole;
        memcpy(&whole, &best.key, sizeof whole);
        if (whole >= search->shortest)
            break;
        if (!memory->nodes.items[best.tie].is_closed && !expand(search, (uint32_t)best.tie))
            return YARD_ERR_NOMEM;
        if (expansions % EXPANSIONS_PER_STOP_CHECK == 0 && yard_stop_asked(stop))
            return YARD_STOPPED;
    }
    return isinf(search->shortest) ? YARD_UNREACHABLE : YARD_OK;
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

static bool trace(const quest *search, yard_polyline *path)
{
    const yard_corner_node *nodes = search->memory->nodes.items;
    path->count = 0;
    bool ok = YARD_PUSH(*path, (yard_bend){search->goals[search->goal], YARD_WALKED});
    for (uint32_t at = search->last_node; ok && at != FROM_START; at = nodes[at].parent)
        ok = add_point(path, point_of(nodes[at].corner));
    ok = ok && (search->shortest == 0 || add_point(path, search->start));
    for (size_t low = 0, high = path->count; ok && low + 1 < high; low++) {
        yard_bend bend = path->items[low];
        path->items[low] = path->items[--high];
        path->items[high] = bend;
    }
    return ok;
}

yard_status yard_any_angle_find(yard_any_angle *search, const yard_view *view, yard_point from,
                                const yard_point *goals, size_t goal_count, yard_stop stop,
                                yard_polyline *path)
{
    if (!YARD_EXTEND(search->page_of_tile, yard_view_tile_count(view)))
        return YARD_ERR_NOMEM;
    quest current = {
        search,   view,       from, goals, {INFINITY, INFINITY}, {-INFINITY, -INFINITY},
        INFINITY, FROM_START, 0};
    yard_status status = join_ends(&current, goal_count, stop);
    if (status == YARD_OK)
        status = explore(&current, stop);
    if (status == YARD_OK && !trace(&current, path))
        status = YARD_ERR_NOMEM;
    for (size_t i = 0; i < search->pages.count; i++)
        search->page_of_tile.items[search->pages.items[i].tile] = 0;
    if (search->nodes.count > KEPT_NODES)
        yard_any_angle_clear(search);
    search->pages.count = search->nodes.count = search->open.count = 0;
    return status;
}
