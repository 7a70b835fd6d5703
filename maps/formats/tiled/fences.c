#include "maps/formats/tiled/fences.h"

#include <stdlib.h>

#include "maps/world/snapshot.h"

/* In pixels: how far a line may be from an edge, and how far along one it must reach. */
static const double tolerance = 0.02;
static const double end_margin = 0.1;

/* Past this a line is far longer than any map, and is left to the code that clips it. */
enum { MAX_SAMPLES = 32 * YARD_MAX_SIDE };

/* Looks to both sides of a point of the line. False if both are in one cell. */
static bool find_edge(const yard_space *space, yard_point point, yard_point across,
                      yard_tiled_edge *edge)
{
    yard_cell one = yard_space_cell_at(space, yard_point_plus(point, across, 1));
    yard_cell other = yard_space_cell_at(space, yard_point_minus(point, across));
    *edge = yard_cell_compare(one, other) < 0 ? (yard_tiled_edge){one, other}
                                              : (yard_tiled_edge){other, one};
    return !yard_cell_equal(one, other);
}

/* At a corner, the two cells may touch without sharing an edge. */
static bool is_on_map(const yard_tiled *tiled, yard_tiled_edge edge)
{
    yard_cell a = yard_space_world_cell(&tiled->space, edge.first);
    yard_cell b = yard_space_world_cell(&tiled->space, edge.second);
    return (yard_rect_holds(tiled->bounds, edge.first) ||
            yard_rect_holds(tiled->bounds, edge.second)) &&
           (tiled->space.orientation == YARD_HEXAGONAL || abs(a.x - b.x) + abs(a.y - b.y) == 1);
}

static int compare_edges(const void *a, const void *b)
{
    const yard_tiled_edge *one = a;
    const yard_tiled_edge *other = b;
    int order = yard_cell_compare(one->first, other->first);
    return order ? order : yard_cell_compare(one->second, other->second);
}

static bool is_near_map(const yard_space *space, yard_point point)
{
    return fabs(point.x / space->width) + fabs(point.y / space->row_pitch) <
           2.0 * YARD_TILED_MAX_CELL;
}

/* Samples it closely enough to meet every edge, and every cell that it cuts through. */
static bool trace_segment(yard_tiled *tiled, yard_point from, yard_point to, double length,
                          bool *is_fence)
{
    const yard_space *space = &tiled->space;
    double spacing = fmin(space->width, space->side > 0 ? space->side : space->height) / 3;
    double gaps = fmax(3, ceil(length / spacing));
    *is_fence = gaps <= MAX_SAMPLES && is_near_map(space, from) && is_near_map(space, to);
    yard_point along = {(to.x - from.x) / length, (to.y - from.y) / length};
    yard_point across = {-along.y * tolerance, along.x * tolerance};
    for (int32_t i = 0; *is_fence && i <= (int32_t)gaps; i++) {
        double distance = end_margin + (length - 2 * end_margin) * i / gaps;
        yard_tiled_edge edge;
        *is_fence = find_edge(space, yard_point_plus(from, along, distance), across, &edge);
        bool is_new = tiled->edges.count == 0 ||
                      compare_edges(&edge, &tiled->edges.items[tiled->edges.count - 1]) != 0;
        if (!yard_tiled_spend(tiled, 2) ||
            (*is_fence && is_new && is_on_map(tiled, edge) &&
             !(yard_tiled_list_cells(tiled, 2) &&
               yard_got_memory(tiled->in, YARD_PUSH(tiled->edges, edge)))))
            return false;
    }
    return true;
}

bool yard_fence_trace(yard_tiled *tiled, bool *is_fence)
{
    const yard_point *points = tiled->outline.items;
    size_t count_before = tiled->edges.count;
    size_t listed_before = tiled->listed_cells;
    bool ok = true;
    *is_fence = false;
    for (size_t i = 1; ok && i < tiled->outline.count; i++) {
        double length = hypot(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
        if (length <= 2 * end_margin)
            continue;
        ok = trace_segment(tiled, points[i - 1], points[i], length, is_fence);
        if (!*is_fence)
            break;
    }
    if (!*is_fence) {
        tiled->edges.count = count_before;
        tiled->listed_cells = listed_before;
    }
    return ok;
}

json_t *yard_fence_take_edges(yard_tiled *tiled)
{
    yard_tiled_edge *edges = tiled->edges.items;
    qsort(edges, tiled->edges.count, sizeof *edges, compare_edges);
    json_t *list = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < tiled->edges.count; i++) {
        yard_cell a = yard_space_world_cell(&tiled->space, edges[i].first);
        yard_cell b = yard_space_world_cell(&tiled->space, edges[i].second);
        ok = (i > 0 && compare_edges(&edges[i - 1], &edges[i]) == 0) ||
             json_array_append_new(list, json_pack("[[ii][ii]]", a.x, a.y, b.x, b.y)) == 0;
    }
    tiled->edges.count = 0;
    if (ok)
        return list;
    json_decref(list);
    return NULL;
}
