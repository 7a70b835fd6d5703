#include "maps/hierarchy/link_cluster.h"

#include <stdlib.h>

enum { PAIR_NS = 40 };

void yard_link_table_draft_clear(yard_link_table_draft *draft)
{
    free(draft->table);
    for (size_t i = 0; i < draft->nodes.count; i++)
        yard_endpoint_clear(&draft->nodes.items[i]);
    free(draft->nodes.items);
    yard_sweeping_clear(&draft->sweeping);
    *draft = (yard_link_table_draft){0};
}

static yard_hash key_of(const yard_link_cluster *part, const yard_nav_grid *nav,
                        const yard_cell *cells)
{
    const int32_t numbers[] = {part->block.x,
                               part->block.y,
                               part->block.width,
                               part->block.height,
                               part->level == 0,
                               yard_nav_is_even(nav),
                               nav->floors.count > 1 ? nav->floors.pitch : 0};
    yard_hash key = yard_hash_extend(yard_interned_name(part->cluster), numbers, sizeof numbers);
    return yard_interned_key(YARD_INTERNED_LINK_TABLE,
                             yard_hash_extend(key, cells, part->node_count * sizeof *cells));
}

/* On uneven ground it counts only the ways that touch a portal, which may be on no cut of the
 * cluster. The others are among the graph's near walks. */
static uint32_t distance_in_tile(yard_distance_query *query, const yard_endpoint *to)
{
    int leaf = to->upward.leaf_level;
    uint32_t distance = query->hierarchy->kernels->min_sum(
        query->from->upward.rows[leaf], to->upward.rows[leaf],
        yard_boundary_total(&to->upward.clusters[leaf]->boundary));
    return yard_nav_is_even(query->hierarchy->grid)
               ? yard_lesser(distance, yard_distance_query_inside(query, to->cell))
               : distance;
}

/* Fills in a node's distances to the portals and to the nodes before it, and theirs to it. */
static bool add_node(const yard_link_cluster *part, const yard_hierarchy *hierarchy,
                     yard_link_table_draft *draft, uint32_t number, yard_stop stop)
{
    const yard_endpoint *nodes = draft->nodes.items;
    const yard_endpoint *node = &nodes[number];
    uint32_t *table = draft->table->distances;
    uint32_t *row = table + yard_link_cluster_row(part, number);
    yard_distance_query query = {hierarchy, &draft->sweeping, node, .stop = stop};
    for (uint32_t other = 0; other < number; other++) {
        if (nodes[other].component != node->component)
            continue;
        uint32_t distance =
            yard_upward_meet_whole(&node->upward, &nodes[other].upward, hierarchy->kernels)
                .distance;
        if (yard_cell_equal(yard_tile_of(node->cell), yard_tile_of(nodes[other].cell)))
            distance = yard_lesser(distance, distance_in_tile(&query, &nodes[other]));
        row[other] = table[yard_link_cluster_row(part, other) + number] = distance;
    }
    row[number] = 0;
    const uint32_t *to_portals = node->upward.rows[part->level] + part->skipped;
    for (uint32_t i = 0; i < yard_link_cluster_portals(part); i++) {
        uint32_t slot = part->node_stride + i;
        row[slot] = table[yard_link_cluster_row(part, slot) + number] = to_portals[i];
    }
    return !query.has_failed;
}

bool yard_link_cluster_build(yard_link_cluster *part, const yard_hierarchy *hierarchy,
                             const yard_cell *cells, yard_link_table_draft *draft, yard_stop stop)
{
    if (!draft->table) {
        draft->finished_rows = 0;
        yard_hash key = key_of(part, hierarchy->grid, cells);
        if ((part->table = yard_interned_find(hierarchy->interner, key)))
            return true;
        size_t length = yard_link_cluster_row(part, yard_link_cluster_stride(part));
        if (!YARD_EXTEND(draft->nodes, part->node_count) ||
            !(draft->table =
                  yard_interned_allocate(key, sizeof(yard_link_table) + length * sizeof(uint32_t))))
            return false;
        yard_row_clear(draft->table->distances, length);
    }
    while (draft->finished_rows < part->node_count) {
        uint32_t number = draft->finished_rows;
        if (!yard_endpoint_set_below(&draft->nodes.items[number], hierarchy, cells[number],
                                     part->level) ||
            !add_node(part, hierarchy, draft, number, stop))
            return false;
        draft->finished_rows++;
        if (!yard_meter(stop, yard_endpoint_ns(hierarchy) + (size_t)number * PAIR_NS))
            return false;
    }
    part->table = yard_interned_publish(hierarchy->interner, draft->table);
    draft->table = NULL;
    return true;
}
