/* Tables keep no record of which way is shortest: it is found again as the one whose distances
 * add up. A leaf does not know where it lies, so a link is first added with its shift
 * (short_links.h) for a length, and is looked up in the grid at the end. */
#include "maps/hierarchy/unpack.h"

enum { CROSSING_NS = 1000 };

static void add_stored_walk(const yard_leaf *leaf, uint32_t from, uint32_t to, yard_run_path *path)
{
    bool as_stored = from < to;
    uint32_t pair = as_stored ? yard_leaf_pair(to, from) : yard_leaf_pair(from, to);
    const uint8_t *runs = leaf->runs + leaf->first_run[pair];
    uint32_t count = leaf->first_run[pair + 1] - leaf->first_run[pair];
    for (uint32_t i = 0; i < count; i++) {
        uint8_t run = runs[as_stored ? i : count - 1 - i];
        unsigned direction = run % YARD_DIRECTIONS;
        yard_run_path_add(path, as_stored ? direction : yard_opposite(direction),
                          (run >> YARD_RUN_SHIFT) + 1);
    }
}

/* The first portal from `portal` on where the two distances make `sum`. There must be one. */
static inline uint32_t find_sum(yard_row a, yard_row b, uint32_t sum, uint32_t portal)
{
    while (yard_row_at(a, portal) + yard_row_at(b, portal) != sum)
        portal++;
    return portal;
}

typedef struct {
    uint32_t portal, distance; /* from the start of the way */
} split;

/* The first portal of the cut that is on a shortest way between two others. It is not inlined, or
 * each level of the recursion would have the buffers on its stack. */
__attribute__((noinline)) static split split_at_cut(const yard_cluster *cluster, uint32_t from,
                                                    uint32_t to, uint32_t distance)
{
    yard_row_buffer buffers[2];
    yard_row from_row = yard_cluster_read_to_cut(cluster, from, &buffers[0]);
    yard_row to_row = yard_cluster_read_to_cut(cluster, to, &buffers[1]);
    uint32_t between = find_sum(from_row, to_row, distance, 0);
    while (between == from || between == to)
        between = find_sum(from_row, to_row, distance, between + 1);
    return (split){between, yard_row_at(from_row, between)};
}

/* Adds the way between two portals of a leaf. One that is neither a walk nor one edge is split at a
 * link's end. */
static void add_leaf_crossing(const yard_leaf *leaf, uint32_t from, uint32_t to, uint32_t distance,
                              yard_run_path *path)
{
    if (leaf->edges.count == 0 || leaf->walks[from * leaf->cluster.stride + to] == distance) {
        add_stored_walk(leaf, from, to, path);
        return;
    }
    for (uint32_t i = 0; i < leaf->edges.count; i++) {
        const yard_leaf_edge *edge = &leaf->edges.items[i];
        bool is_back = edge->ends[0] != from;
        if (edge->ends[is_back] != from || edge->ends[!is_back] != to || edge->units != distance)
            continue;
        if (edge->shift != 0)
            yard_run_path_add(path, YARD_LINK_EDGE, is_back ? -edge->shift : edge->shift);
        return;
    }
    split at = split_at_cut(&leaf->cluster, from, to, distance);
    add_leaf_crossing(leaf, from, at.portal, at.distance, path);
    add_leaf_crossing(leaf, at.portal, to, distance - at.distance, path);
}

/* Adds the edge between two portals of a column, if one is `distance` long. */
static bool add_column_edge(const yard_column *column, uint32_t from, uint32_t to,
                            uint32_t distance, yard_run_path *path)
{
    for (uint32_t i = 0; i < column->edges.count; i++) {
        const yard_column_edge *edge = &column->edges.items[i];
        for (int start = 0; edge->units == distance && start < 2; start++) {
            if (yard_column_of_floor(column, edge->floors[start], edge->ends[start]) != from ||
                yard_column_of_floor(column, edge->floors[!start], edge->ends[!start]) != to)
                continue;
            const yard_leaf *leaf = column->floors[edge->floors[start]].leaf;
            if (edge->shift != 0)
                yard_run_path_add(path, YARD_LINK_EDGE, start ? -edge->shift : edge->shift);
            else
                yard_run_path_add(path, yard_leaf_ramp_direction(leaf, edge->ends[start]), 1);
            return true;
        }
    }
    return false;
}

/* Adds the way between two portals of a column, if it lies in one leaf or is one edge. */
static bool add_unsplit_crossing(const yard_column *column, uint32_t from, uint32_t to,
                                 uint32_t distance, yard_run_path *path)
{
    const int32_t floor = yard_column_floor_with(column, from);
    const yard_leaf *leaf = column->floors[floor].leaf;
    const uint32_t inner_to = yard_column_in_floor(column, floor, to);
    if (inner_to == YARD_NOT_IN_HALF)
        return add_column_edge(column, from, to, distance, path);
    const uint32_t inner_from = yard_column_in_floor(column, floor, from);
    if (column->edges.count > 0 &&
        yard_cluster_distance(&leaf->cluster, inner_from, inner_to) != distance)
        return false;
    __builtin_prefetch(&leaf->nav_tile->ramps); /* for straightening */
    add_leaf_crossing(leaf, inner_from, inner_to, distance, path);
    return true;
}

/* Adds the way between two portals of a cluster, which is `distance` long. It lies inside one half
 * if that half has the same distance; otherwise it is split at a portal of the cut. */
static bool add_crossing(const yard_cluster *cluster, uint32_t from, uint32_t to, uint32_t distance,
                         yard_run_path *path, yard_stop stop)
{
    if (from == to)
        return true;
    if (cluster->column && add_unsplit_crossing(cluster->column, from, to, distance, path))
        return yard_meter(stop, CROSSING_NS);
    if (!cluster->halves[0] && !cluster->column) {
        add_leaf_crossing((const yard_leaf *)cluster, from, to, distance, path);
        return yard_meter(stop, CROSSING_NS);
    }
    /* Their cache misses then overlap with the halves'. */
    if (!cluster->patch) {
        __builtin_prefetch(yard_cluster_row(cluster, from).items);
        __builtin_prefetch(yard_cluster_row(cluster, to).items);
    }
    for (int half = 0; !cluster->column && half < 2; half++) {
        uint32_t inner_from = yard_cluster_in_half(cluster, half, from);
        if (inner_from == YARD_NOT_IN_HALF)
            continue;
        uint32_t inner_to = yard_cluster_in_half(cluster, half, to);
        if (inner_to != YARD_NOT_IN_HALF &&
            yard_cluster_distance(cluster->halves[half], inner_from, inner_to) == distance)
            return add_crossing(cluster->halves[half], inner_from, inner_to, distance, path, stop);
    }
    split at = split_at_cut(cluster, from, to, distance);
    return add_crossing(cluster, from, at.portal, at.distance, path, stop) &&
           add_crossing(cluster, at.portal, to, distance - at.distance, path, stop);
}

static void add_walk(const yard_leaf *leaf, int index, uint32_t portal, yard_run_path *path)
{
    for (uint32_t label; (label = yard_leaf_label(leaf, portal, index)) != 0;) {
        unsigned direction = yard_label_direction(label);
        index += yard_cell_index_offset(direction);
        yard_run_path_add(path, direction, 1);
    }
}

/* Where the way from the search's cell to a portal of the cluster at `level` leaves its part. */
__attribute__((noinline)) static uint32_t exit_towards(const yard_upward_search *upward, int level,
                                                       uint32_t portal)
{
    const yard_cluster *cluster = upward->clusters[level];
    int part = upward->parts[level];
    const uint32_t *inner = upward->rows[level + 1];
    uint32_t distance = upward->rows[level][portal];
    uint32_t inner_portal = yard_cluster_in_part(cluster, part, portal);
    if (inner_portal != YARD_NOT_IN_HALF && inner[inner_portal] == distance)
        return portal;
    yard_row_buffer buffer;
    const yard_entrance cut = yard_cluster_cut_of_part(cluster, part, inner);
    const yard_row onwards = yard_cluster_read_to_cut(cluster, portal, &buffer);
    return cut.first + find_sum((yard_row){.items = cut.distances},
                                yard_row_from(onwards, cut.first), distance, 0);
}

static bool add_ascent(const yard_upward_search *upward, int level, uint32_t portal,
                       yard_run_path *path, yard_stop stop)
{
    const yard_cluster *cluster = upward->clusters[level];
    if (level == upward->leaf_level) {
        const yard_leaf *leaf = (const yard_leaf *)cluster;
        int index = yard_cell_index_of(upward->cell);
        uint32_t end = yard_leaf_way_to(leaf, portal, index).walks_to;
        add_walk(leaf, index, end, path);
        return end == portal ||
               add_crossing(cluster, end, portal, yard_cluster_distance(cluster, end, portal), path,
                            stop);
    }
    uint32_t exit = exit_towards(upward, level, portal);
    uint32_t inner_exit = yard_cluster_in_part(cluster, upward->parts[level], exit);
    uint32_t rest = upward->rows[level][portal] - upward->rows[level + 1][inner_exit];
    return add_ascent(upward, level + 1, inner_exit, path, stop) &&
           add_crossing(cluster, exit, portal, rest, path, stop);
}

static uint32_t meeting_portal(const yard_upward_search *from, const yard_upward_search *to,
                               yard_meeting meeting)
{
    return find_sum((yard_row){.items = from->rows[meeting.level]},
                    (yard_row){.items = to->rows[meeting.level]}, meeting.distance, 0);
}

/* There must be one. Of equally cheap ones, the first. */
static uint32_t cheapest_edge(const yard_link_edges *edges, yard_cell from, yard_cell to)
{
    yard_link_edge_span leaving = yard_link_edges_from(edges, from);
    uint32_t best = leaving.end;
    for (uint32_t i = leaving.first; i < leaving.end; i++)
        if (yard_cell_equal(edges->items[i].to, to) &&
            (best == leaving.end || edges->items[i].cost < edges->items[best].cost))
            best = i;
    return best;
}

/* Turns the shifts of the runs from `first` on into link edges. The path ends on `at`. */
static void look_up_links(const yard_nav_grid *nav, yard_run_path *path, size_t first, yard_cell at)
{
    for (size_t i = path->runs.count; i-- > first;) {
        yard_run *run = &path->runs.items[i];
        if (run->direction != YARD_LINK_EDGE) {
            at = yard_nav_stepped(nav, at, yard_opposite(run->direction), run->length);
            continue;
        }
        yard_cell entry = yard_cell_shifted(nav, at, -run->length);
        run->length = (int32_t)cheapest_edge(&nav->link_edges, entry, at);
        at = entry;
    }
}

bool yard_unpack(const yard_upward_search *from, const yard_upward_search *to, yard_meeting meeting,
                 yard_run_path *path, yard_run_path *spare, yard_stop stop)
{
    uint32_t portal = meeting_portal(from, to, meeting);
    size_t first = path->runs.count;
    yard_run_path_clear(spare);
    if (!add_ascent(from, meeting.level, portal, path, stop) ||
        !add_ascent(to, meeting.level, portal, spare, stop))
        return false;
    const yard_link_edges *edges = &to->grid->link_edges;
    for (size_t i = 0; edges->count > 0 && i < spare->runs.count; i++)
        if (spare->runs.items[i].direction == YARD_LINK_EDGE)
            spare->runs.items[i].length *= -1;
    yard_run_path_add_reversed(path, spare);
    if (edges->count > 0 && !path->out_of_memory)
        look_up_links(to->grid, path, first, to->cell);
    return true;
}

uint32_t yard_unpack_last_portal(const yard_upward_search *from, const yard_upward_search *to,
                                 yard_meeting meeting)
{
    uint32_t portal = meeting_portal(from, to, meeting);
    for (int level = meeting.level; level < to->leaf_level; level++)
        portal = yard_cluster_in_part(to->clusters[level], to->parts[level],
                                      exit_towards(to, level, portal));
    return portal;
}
