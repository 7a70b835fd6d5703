/* The downward pass of potentials.h, and what its distances offer a cell. */
#include <stdlib.h>
#include <string.h>

#include "maps/hierarchy/distance_query.h"
#include "maps/query/field/potentials_internal.h"

enum { PREFETCHED_BYTES = 4096 };

static void lock(const yard_potentials *potentials)
{
    if (potentials->lock)
        pthread_mutex_lock(potentials->lock);
}

static void unlock(const yard_potentials *potentials)
{
    if (potentials->lock)
        pthread_mutex_unlock(potentials->lock);
}

/* A cluster on the way down, and where its leaves' distances go. */
typedef struct {
    const yard_cluster *cluster;
    yard_block block;
    const inside_row *inside;
    uint32_t first_portal;
} descent;

/* Pads and checks the distances that have been written for a leaf, and records where they are. */
static void finish_leaf(solver *work, const yard_cluster *leaf, yard_cell tile, uint32_t first)
{
    uint32_t *kept = work->potentials->distances + first;
    const uint32_t count = yard_boundary_total(&leaf->boundary);
    for (uint32_t i = 0; i < count; i++)
        if (kept[i] >= MAX_DISTANCE && kept[i] != YARD_FAR)
            work->status = YARD_GAVE_UP;
    for (uint32_t i = count; i < leaf->stride; i++)
        kept[i] = YARD_FAR;
    tile_at(work, tile)->first_portal = first + 1;
}

/* A ramp end may share its cell with other portals, so that no walk leads on from it does not show
 * that its own step does. */
static void find_taken_ramps(yard_potentials *potentials, const yard_column *column, uint32_t first)
{
    memset(potentials->takes_ramp + first, 0, column->cluster.leaf_strides * sizeof(bool));
    for (uint32_t i = 0; i < column->edges.count; i++) {
        const yard_column_edge *edge = &column->edges.items[i];
        if (!yard_leaf_is_ramp_end(column->floors[edge->floors[0]].leaf, edge->ends[0]))
            continue;
        uint32_t ends[2];
        for (int end = 0; end < 2; end++)
            ends[end] = first + column->floors[edge->floors[end]].strides_before + edge->ends[end];
        for (int end = 0; end < 2; end++)
            potentials->takes_ramp[ends[end]] =
                potentials->distances[ends[end]] == potentials->distances[ends[!end]] + edge->units;
    }
}

static void keep_column(solver *work, descent at, const uint32_t *row)
{
    const yard_column *column = at.cluster->column;
    for (int32_t floor = 0; floor < column->floor_count; floor++) {
        const uint32_t first = at.first_portal + column->floors[floor].strides_before;
        yard_column_give_floor(column, floor, row, work->potentials->distances + first);
        finish_leaf(work, &column->floors[floor].leaf->cluster,
                    yard_nav_tile_raised(work->nav, (yard_cell){at.block.x, at.block.y}, floor),
                    first);
    }
    if (work->potentials->takes_ramp)
        find_taken_ramps(work->potentials, column, at.first_portal);
}

static void keep_distances(solver *work, descent at, const uint32_t *row)
{
    const yard_cell tile = {at.block.x, at.block.y};
    lock(work->potentials);
    /* Another thread may have found them meanwhile, and be reading them. */
    const bool is_missing = !tile_at(work, tile)->first_portal;
    if (is_missing && at.cluster->column) {
        keep_column(work, at, row);
    } else if (is_missing) {
        memcpy(work->potentials->distances + at.first_portal, row,
               yard_boundary_total(&at.cluster->boundary) * sizeof *row);
        finish_leaf(work, at.cluster, tile, at.first_portal);
    }
    unlock(work->potentials);
}

/* A portal on the cut either leaves by a side or stays inside, so it takes the better of the two.
 */
static inline void find_cut(const solver *work, descent at, uint32_t *row)
{
    for (uint32_t portal = 0; portal < yard_boundary_cut(&at.cluster->boundary); portal++) {
        uint32_t outwards =
            yard_cluster_through_sides(at.cluster, work->hierarchy->kernels, portal, row);
        row[portal] = at.inside ? yard_lesser(at.inside->row[portal], outwards) : outwards;
    }
}

/* The downward pass. `row` has the true distances of the cluster's sides, and after it room for
 * the rows below. With those of the cut, each half has all its sides. */
static void descend(solver *work, descent at, yard_tile_span wanted, uint32_t *row)
{
    if (yard_block_is_tile(at.block)) {
        if (at.cluster->column && !meter_cluster(work, at.cluster))
            return;
        find_cut(work, at, row);
        keep_distances(work, at, row);
        return;
    }
    const yard_cluster *cluster = at.cluster;
    if (!meter_cluster(work, cluster))
        return;
    /* Most of the time goes on cache misses: fetch the halves' rows, and their own halves. */
    for (int half = 0; half < 2; half++) {
        const yard_cluster *next = cluster->halves[half];
        size_t cut_rows = yard_cluster_cut_bytes(next);
        yard_prefetch(next->distances.items,
                      cut_rows < PREFETCHED_BYTES ? cut_rows : PREFETCHED_BYTES);
        for (int quarter = 0; next->halves[0] && quarter < 2; quarter++)
            yard_prefetch(&next->halves[quarter]->halves,
                          sizeof *next - offsetof(yard_cluster, halves));
    }
    find_cut(work, at, row);
    yard_tile_span wanted_in[2];
    yard_tile_span_split(wanted, at.block, wanted_in);
    for (int half = 0; half < 2; half++) {
        if (wanted_in[half].count == 0)
            continue;
        const yard_boundary *boundary = &cluster->halves[half]->boundary;
        uint32_t *below = row + cluster->stride;
        for (unsigned side = 0; side < YARD_SIDES; side++)
            memcpy(below + boundary->start[side], row + cluster->boundary.placed[half][side],
                   yard_boundary_on(boundary, side) * sizeof *row);
        descent next = {cluster->halves[half], yard_block_half(at.block, half),
                        at.inside ? at.inside->halves[half] : NULL,
                        at.first_portal + (half ? cluster->halves[0]->leaf_strides : 0)};
        descend(work, next, wanted_in[half], below);
    }
}

yard_status yard_potentials_extend(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                                   yard_tile_span tiles, yard_stop stop)
{
    for (size_t i = 0; i < tiles.count; i++) {
        const yard_leaf *leaf =
            hierarchy->leaves[yard_nav_tile_number(hierarchy->grid, tiles.tiles[i])];
        if (!yard_hierarchy_load_fields(hierarchy, leaf) || !yard_meter(stop, 0))
            return yard_failure(stop);
    }
    solver work = {potentials, hierarchy->grid, hierarchy, .stop = stop};
    yard_tile_span missing = {tiles.tiles, 0};
    lock(potentials);
    for (size_t i = 0; i < tiles.count; i++)
        if (!tile_at(&work, tiles.tiles[i])->first_portal &&
            yard_nav_tile_at(work.nav, tiles.tiles[i])->local_component_count > 0)
            missing.tiles[missing.count++] = yard_nav_column_of(work.nav, tiles.tiles[i]);
    unlock(potentials);
    if (missing.count == 0)
        return YARD_OK;
    uint32_t *rows = calloc(hierarchy->root->strides_below + YARD_LANES, sizeof *rows);
    if (!rows)
        return YARD_ERR_NOMEM;
    descend(&work, (descent){hierarchy->root, hierarchy->grid->columns, potentials->inside, 0},
            missing, rows);
    free(rows);
    return work.status;
}

yard_status yard_potentials_extend_over(yard_potentials *potentials,
                                        const yard_hierarchy *hierarchy, yard_block block,
                                        yard_stop stop)
{
    yard_tile_span all = {calloc(yard_rect_area(block) + 1, sizeof(yard_cell)), 0};
    if (!all.tiles)
        return YARD_ERR_NOMEM;
    for (int32_t y = block.y; y < block.y + block.height; y++)
        for (int32_t x = block.x; x < block.x + block.width; x++)
            all.tiles[all.count++] = (yard_cell){x, y};
    yard_status status = yard_potentials_extend(potentials, hierarchy, all, stop);
    free(all.tiles);
    return status;
}

yard_tile_potentials yard_potentials_of_tile(const yard_potentials *potentials,
                                             const yard_hierarchy *hierarchy, yard_cell tile)
{
    size_t number = yard_nav_tile_number(hierarchy->grid, tile);
    const yard_leaf *leaf = hierarchy->leaves[number];
    /* It is never extended to a tile with no free cell, whose record may be changing. */
    if (yard_nav_tile_at(hierarchy->grid, tile)->local_component_count == 0)
        return (yard_tile_potentials){leaf, .distances = potentials->distances};
    const yard_tile_record record = potentials->tiles[number];
    return (yard_tile_potentials){
        leaf, potentials->distances + record.first_portal - 1,
        record.near ? potentials->near_labels.items[record.near - 1].labels : NULL,
        potentials->takes_ramp ? potentials->takes_ramp + record.first_portal - 1 : NULL};
}

uint32_t yard_potentials_label(const yard_potentials *potentials, const yard_hierarchy *hierarchy,
                               yard_cell cell)
{
    uint32_t best = YARD_LABEL_FAR;
    yard_cell_in_tile homes[4];
    int count = yard_tiles_with(cell, homes);
    for (const yard_cell_in_tile *home = homes; home < homes + count; home++) {
        yard_tile_potentials tile = yard_potentials_of_tile(potentials, hierarchy, home->tile);
        if (tile.near_labels && tile.near_labels[home->cell_index] < best)
            best = tile.near_labels[home->cell_index];
        for (uint32_t portal = 0; portal < yard_leaf_portal_count(tile.leaf); portal++) {
            if (tile.distances[portal] == YARD_FAR)
                continue;
            uint32_t offered = (tile.leaf->portals[portal] == home->cell_index
                                    ? yard_label_on_portal(tile, portal)
                                    : yard_leaf_label(tile.leaf, portal, home->cell_index)) +
                               (tile.distances[portal] << YARD_LABEL_SHIFT);
            best = yard_lesser(offered, best);
        }
    }
    return best;
}
