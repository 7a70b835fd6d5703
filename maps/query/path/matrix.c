#include "maps/query/path/matrix.h"

#include <math.h>
#include <stdlib.h>

#include "maps/hierarchy/near_walks.h"
#include "maps/query/path/fast.h"
#include "maps/query/path/path.h"
#include "maps/query/searcher.h"

/* From this many targets on, one bucket Dijkstra of the world is quicker than a search for each. */
enum { TARGETS_WORTH_A_DIJKSTRA = 3 };

enum { TARGET_NS = 300, PATH_NS = 5000 };

typedef struct {
    yard_absolute_cell absolute;
    yard_endpoint end; /* component 0 if blocked or outside; only `fast` searches upwards */
    /* The walks to it from links' exits: from each node of its cluster in the link graph, and from
     * the near ones in others. Any other exit's passes the cluster's portals. */
    const yard_link_cluster *cluster;
    uint32_t *from_nodes;
    YARD_ARRAY(yard_link_walk) from_near;
} target;

struct yard_targets {
    const yard_nav_data *data;
    yard_mode mode;
    bool are_sources;
    bool has_tables; /* that the mode may use */
    size_t count;
    target items[];
};

static bool locate(const yard_targets *targets, yard_absolute_cell absolute, yard_endpoint *end)
{
    const yard_nav_data *data = targets->data;
    const yard_nav_grid *nav = data->grid;
    end->component = 0;
    if (!yard_nav_holds(nav, absolute))
        return true;
    end->cell = yard_nav_local(nav, absolute);
    end->component = yard_nav_component(nav, end->cell);
    return !end->component || !targets->has_tables ||
           yard_endpoint_set(end, data->hierarchy, end->cell);
}

typedef YARD_ARRAY(target *) target_list;

/* These two return false if they were stopped or memory ran out. */

static bool measure_from_exit(yard_link_graph *graph, uint32_t slot, const target_list *nearby,
                              yard_sweeping *sweeping, yard_stop stop)
{
    const yard_link_cluster *part = &graph->clusters.items[graph->slots.items[slot].cluster];
    yard_distance_query walks = {graph->hierarchy, sweeping,
                                 yard_link_graph_endpoint(graph, slot, stop), .stop = stop};
    for (size_t i = 0; walks.from && i < nearby->count; i++) {
        target *to = nearby->items[i];
        if (to->cluster == part)
            to->from_nodes[slot - part->first_slot] = yard_distance_query_to(&walks, &to->end);
        else if (yard_is_near(graph->hierarchy->grid, walks.from->cell,
                              yard_rect_of(to->end.cell)) &&
                 !YARD_PUSH(to->from_near,
                            (yard_link_walk){slot, yard_distance_query_to(&walks, &to->end)}))
            return false;
    }
    return walks.from && !walks.has_failed && yard_meter(stop, nearby->count * TARGET_NS / 8);
}

static bool measure_from_exits(yard_targets *targets, yard_sweeping *sweeping, yard_stop stop)
{
    yard_link_graph *graph = targets->data->link_graph;
    target *last = targets->items + targets->count;
    for (target *to = targets->items; to < last; to++) {
        if (!to->end.component)
            continue;
        to->cluster = yard_link_graph_cluster_at(graph, yard_tile_of(to->end.cell));
        to->from_nodes = malloc((to->cluster->node_stride + 1) * sizeof *to->from_nodes);
        if (!to->from_nodes || !yard_meter(stop, TARGET_NS))
            return false;
        yard_row_clear(to->from_nodes, to->cluster->node_stride);
    }
    target_list nearby = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < graph->clusters.count; i++) {
        const yard_link_cluster *part = &graph->clusters.items[i];
        nearby.count = 0;
        for (target *to = targets->items; ok && to < last; to++)
            if (to->cluster && (to->cluster == part ||
                                yard_link_cluster_is_near(part, targets->data->grid, to->end.cell)))
                ok = YARD_PUSH(nearby, to);
        ok = ok && yard_meter(stop, targets->count * TARGET_NS / 32);
        for (uint32_t node = 0; ok && nearby.count > 0 && node < part->node_count; node++)
            ok = !yard_link_graph_has_edges(graph, part->first_slot + node, true) ||
                 measure_from_exit(graph, part->first_slot + node, &nearby, sweeping, stop);
    }
    free(nearby.items);
    return ok;
}

/* After a search of the whole link graph. */
static uint32_t distance_by_links(const yard_link_search *links, const target *to)
{
    uint32_t distance = links->graph->hierarchy->kernels->min_sum(
        links->after + to->cluster->first_slot, to->from_nodes, to->cluster->node_count);
    for (size_t i = 0; i < to->from_near.count; i++) {
        yard_link_walk walk = to->from_near.items[i];
        distance = yard_lesser(distance, links->after[walk.slot] + walk.distance);
    }
    yard_meter_only(links->stop, to->from_near.count);
    return yard_lesser(distance, yard_link_search_through_portals(links, &to->end));
}

yard_status yard_targets_create(const yard_nav_data *data, yard_searcher *searcher, yard_mode mode,
                                bool are_sources, const yard_absolute_cell *cells, size_t count,
                                yard_targets **out)
{
    yard_targets *targets = *out = calloc(1, sizeof *targets + count * sizeof(target));
    if (!targets)
        return YARD_ERR_NOMEM;
    const bool has_tables = mode == YARD_MODE_FAST && yard_hierarchy_has_tables(data->hierarchy);
    *targets = (yard_targets){data, mode, are_sources, has_tables, count};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < count; i++) {
        targets->items[i].absolute = cells[i];
        if (!locate(targets, cells[i], &targets->items[i].end))
            status = YARD_ERR_NOMEM;
        else if (!yard_meter(searcher->stop,
                             has_tables ? yard_endpoint_ns(data->hierarchy) : TARGET_NS))
            status = YARD_STOPPED;
    }
    if (status == YARD_OK && has_tables && data->link_graph &&
        !measure_from_exits(targets, &searcher->plan.sweeping, searcher->stop))
        status = yard_failure(searcher->stop);
    if (status != YARD_OK) {
        yard_targets_destroy(targets);
        *out = NULL;
    }
    return status;
}

void yard_targets_destroy(yard_targets *targets)
{
    if (!targets)
        return;
    for (size_t i = 0; i < targets->count; i++) {
        yard_endpoint_clear(&targets->items[i].end);
        free(targets->items[i].from_nodes);
        free(targets->items[i].from_near.items);
    }
    free(targets);
}

/* Leaves the costs of near targets, and of those that the tables know no way to, infinite. */
static yard_status measure_by_tables(const yard_targets *targets, yard_plan *scratch,
                                     const yard_endpoint *from, yard_stop stop, double *costs)
{
    const yard_nav_data *data = targets->data;
    const yard_nav_grid *nav = data->grid;
    yard_link_graph *graph = data->link_graph;
    yard_link_search *links = &scratch->link_search;
    const yard_distance_query fresh = {data->hierarchy, &scratch->sweeping, from, .stop = stop};
    yard_distance_query walks = fresh;
    if (graph) {
        if (!yard_link_search_begin(links, graph, &scratch->sweeping, stop, &walks))
            return yard_failure(stop);
        while (yard_link_search_next(links, YARD_FAR) != YARD_NO_LINK_EDGE)
            continue;
        if (links->status != YARD_OK)
            return links->status;
        walks = fresh; /* the link search has overwritten its sweep */
    }
    for (size_t i = 0; i < targets->count; i++) {
        const yard_endpoint *to = &targets->items[i].end;
        if (!yard_distance_query_meter(&walks))
            break;
        uint32_t distance = YARD_FAR;
        if (to->component == from->component) {
            distance = yard_upward_meet_whole(&from->upward, &to->upward, data->kernels).distance;
            distance = yard_distance_query_refine(&walks, to->cell, distance);
            distance = yard_walk_charged(nav, distance, from->cell, to->cell);
        }
        if (graph && to->component)
            distance = yard_lesser(distance, distance_by_links(links, &targets->items[i]));
        if (yard_fast_is_far(data->hierarchy, from->cell, to->cell,
                             (yard_table_distance){distance}))
            costs[i] = yard_table_to_real((yard_table_distance){distance});
    }
    return walks.has_failed ? yard_failure(stop) : YARD_OK;
}

static yard_status measure_by_dijkstra(const yard_targets *targets, yard_dijkstra *dijkstra,
                                       yard_cell from, yard_stop stop, double *costs)
{
    yard_status status =
        yard_dijkstra_begin(dijkstra, targets->data->grid, targets->are_sources, stop) &&
                yard_dijkstra_add_source(dijkstra, from)
            ? yard_dijkstra_run(dijkstra, stop)
            : yard_failure(stop);
    for (size_t i = 0; status == YARD_OK && i < targets->count; i++)
        if (targets->items[i].end.component)
            costs[i] =
                yard_dijkstra_cost(yard_dijkstra_label(dijkstra, targets->items[i].end.cell));
    yard_dijkstra_trim(dijkstra);
    return status;
}

static yard_status measure_the_rest(const yard_targets *targets, yard_searcher *searcher,
                                    yard_absolute_cell from, double *costs)
{
    for (size_t i = 0; i < targets->count; i++) {
        if (!isinf(costs[i]))
            continue;
        if (!yard_meter(searcher->stop, PATH_NS))
            return YARD_STOPPED;
        const yard_absolute_cell ends[2] = {from, targets->items[i].absolute};
        yard_path_query query = {.from = ends[targets->are_sources],
                                 .goal.to = ends[!targets->are_sources],
                                 .mode = targets->mode,
                                 .output = YARD_OUTPUT_COST};
        yard_path path;
        yard_status status = yard_path_find(targets->data, searcher, &query, &path);
        if (status == YARD_OK)
            costs[i] = path.cost;
        else if (status >= YARD_STOPPED)
            return status;
    }
    return YARD_OK;
}

yard_status yard_targets_measure(const yard_targets *targets, yard_searcher *searcher,
                                 yard_absolute_cell from, double *costs)
{
    for (size_t i = 0; i < targets->count; i++)
        costs[i] = INFINITY;
    yard_endpoint *start = &searcher->plan.start;
    if (!locate(targets, from, start))
        return YARD_ERR_NOMEM;
    if (!start->component)
        return YARD_OK;
    /* What a path that keeps its margin truly costs is known only by finding it. */
    bool has_margin = yard_nav_has_wall_margin(targets->data->grid);
    if (!has_margin && targets->mode != YARD_MODE_ANY_ANGLE && !targets->has_tables &&
        targets->count >= TARGETS_WORTH_A_DIJKSTRA)
        return measure_by_dijkstra(targets, &searcher->dijkstra, start->cell, searcher->stop,
                                   costs);
    yard_status status = YARD_OK;
    if (!has_margin && targets->has_tables)
        status = measure_by_tables(targets, &searcher->plan, start, searcher->stop, costs);
    return status == YARD_OK ? measure_the_rest(targets, searcher, from, costs) : status;
}
