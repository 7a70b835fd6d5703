#include "maps/query/field/potentials.h"

#include <stdlib.h>
#include <string.h>

#include "maps/hierarchy/detours.h"
#include "maps/hierarchy/distance_query.h"

enum {
    EVEN_NEAR_TILES = 1,     /* around a goal's, on each side */
    MAX_DISTANCE = 1 << 26,  /* leaves room in a label for the way across a tile */
    MAX_CELL_COST = 5000,    /* for which that way fits the room */
    SWEEPS_PER_DIJKSTRA = 4, /* over one tile, in the same time */
    PREFETCHED_BYTES = 4096,
    TILE_NS = 3000,
    CLUSTER_NS = 300,
};

/* The distances from a cluster's portals to the goals, by ways that stay inside it. Only clusters
 * with a goal in or near them have one. */
typedef struct yard_inside_row {
    struct yard_inside_row *halves[2];
    uint32_t row[];
} inside_row;

typedef struct {
    yard_potentials *potentials;
    const yard_nav_grid *nav;
    const yard_hierarchy *hierarchy;
    yard_sweeping *sweeping;
    yard_stop stop;
    uint32_t farthest_near; /* the greatest distance in the near labels */
    yard_status status;
} solver;

static void free_rows(inside_row *gone)
{
    if (!gone)
        return;
    free_rows(gone->halves[0]);
    free_rows(gone->halves[1]);
    free(gone);
}

void yard_potentials_clear(yard_potentials *potentials)
{
    free(potentials->tiles);
    free(potentials->distances);
    free_rows(potentials->inside);
    free(potentials->near_labels.items);
    free(potentials->near_tiles.items);
    *potentials = (yard_potentials){0};
}

size_t yard_potentials_bytes(const yard_potentials *potentials, const yard_hierarchy *hierarchy)
{
    return yard_nav_tile_count(hierarchy->grid) * sizeof *potentials->tiles +
           hierarchy->root->leaf_strides * sizeof(uint32_t) + potentials->inside_bytes +
           potentials->near_labels.capacity * sizeof(yard_tile_labels);
}

static yard_tile_record *tile_at(const solver *work, yard_cell tile)
{
    return &work->potentials->tiles[yard_nav_tile_number(work->nav, tile)];
}

/* Lowers a tile's near labels to the fast sweep's. */
static bool take_sweeping(solver *work, yard_cell tile)
{
    yard_potentials *potentials = work->potentials;
    yard_tile_record *record = tile_at(work, tile);
    if (!record->near) {
        if (!YARD_RESERVE(potentials->near_labels, potentials->near_labels.count + 1) ||
            !YARD_PUSH(work->potentials->near_tiles, tile))
            return false;
        record->near = (uint32_t)++potentials->near_labels.count;
        for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
            potentials->near_labels.items[record->near - 1].labels[i] = YARD_LABEL_FAR;
    }
    uint32_t *labels = potentials->near_labels.items[record->near - 1].labels;
    for (int y = 0; y < YARD_SPAN; y++) {
        const uint32_t *row = yard_sweeping_row(work->sweeping, tile, y);
        for (int x = 0; row && x < YARD_SPAN; x++)
            labels[yard_cell_index(x, y)] = yard_lesser(row[x], labels[yard_cell_index(x, y)]);
    }
    return true;
}

/* On uneven ground, portals serve only the trips that leave these. */
static int32_t near_tiles(const yard_nav_grid *nav)
{
    return yard_nav_is_even(nav) ? EVEN_NEAR_TILES : YARD_NEAR_TILES;
}

static size_t near_area(const yard_nav_grid *nav)
{
    size_t side = 2 * (size_t)near_tiles(nav) + 1;
    return side * side;
}

static bool begin_sweep(const solver *work, yard_cell tile, int32_t tiles)
{
    yard_block block =
        yard_rect_overlap(work->nav->world, yard_rect_grown(yard_rect_of(tile), tiles));
    return yard_hierarchy_begin_sweep(work->hierarchy, work->sweeping, block);
}

/* Runs the sweep that has been begun, and keeps its labels. */
static yard_status run_sweep(solver *work)
{
    yard_status status = yard_sweeping_run(work->sweeping, false, work->stop);
    yard_block block = work->sweeping->block;
    for (yard_cell tile = {0, block.y}; status == YARD_OK && tile.y < block.y + block.height;
         tile.y++)
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++)
            if (!take_sweeping(work, tile) || !yard_meter(work->stop, TILE_NS))
                return yard_failure(work->stop);
    return status;
}

/* Charges for a pass over the rows of a cluster's cut. False if the solver has failed. */
static bool meter_cluster(solver *work, const yard_cluster *cluster)
{
    if (work->status == YARD_OK &&
        !yard_meter(work->stop, CLUSTER_NS + yard_cluster_cut_bytes(cluster) / 8))
        work->status = YARD_STOPPED;
    return work->status == YARD_OK;
}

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

/* The upward pass, for a cluster and those of its tiles that have near labels. A leaf reads its
 * row from them, and a cluster joins its halves' rows. */
static inside_row *ascend(solver *work, const yard_cluster *cluster, yard_block block,
                          yard_tile_span near)
{
    if (near.count == 0 || work->status != YARD_OK)
        return NULL;
    size_t bytes = sizeof(inside_row) + cluster->stride * sizeof(uint32_t);
    inside_row *result = calloc(1, bytes);
    if (!result) {
        work->status = YARD_ERR_NOMEM;
        return NULL;
    }
    work->potentials->inside_bytes += bytes;
    yard_row_clear(result->row, cluster->stride);
    if (yard_block_is_tile(block)) {
        const yard_leaf *leaf = (const yard_leaf *)cluster;
        const yard_tile_labels *labels =
            &work->potentials->near_labels.items[tile_at(work, near.tiles[0])->near - 1];
        for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++) {
            if (leaf->portals[portal] == YARD_NO_CELL)
                continue;
            uint32_t distance = yard_label_distance(labels->labels[leaf->portals[portal]]);
            if (distance != YARD_FAR && distance > work->farthest_near)
                work->farthest_near = distance;
            result->row[portal] = distance;
        }
        yard_leaf_add_links(leaf, work->hierarchy->kernels, result->row);
        return result;
    }
    yard_tile_span near_in[2];
    yard_tile_span_split(near, block, near_in);
    for (int half = 0; half < 2; half++)
        result->halves[half] =
            ascend(work, cluster->halves[half], yard_block_half(block, half), near_in[half]);
    if (!meter_cluster(work, cluster))
        return result;
    /* Both cuts first: a half's own distances must not hide a cut portal from the other's. */
    for (int half = 0; half < 2; half++)
        if (result->halves[half])
            yard_cluster_lift_cut(cluster, work->hierarchy->kernels, half,
                                  result->halves[half]->row, result->row);
    for (int half = 0; half < 2; half++)
        if (result->halves[half])
            yard_cluster_take_half(cluster, half, result->halves[half]->row, result->row);
    return result;
}

/* A cluster on the way down, and where its leaves' distances go. */
typedef struct {
    const yard_cluster *cluster;
    yard_block block;
    const inside_row *inside;
    uint32_t first_portal;
} descent;

static void keep_distances(solver *work, descent at, const uint32_t *row)
{
    uint32_t count = yard_boundary_total(&at.cluster->boundary);
    uint32_t *kept = work->potentials->distances + at.first_portal;
    yard_tile_record *record = tile_at(work, (yard_cell){at.block.x, at.block.y});
    lock(work->potentials);
    /* Another thread may have found them meanwhile, and be reading them. */
    uint32_t missing = record->first_portal ? 0 : at.cluster->stride;
    for (uint32_t i = 0; i < missing; i++) {
        kept[i] = i < count ? row[i] : YARD_FAR;
        if (kept[i] >= MAX_DISTANCE && kept[i] != YARD_FAR)
            work->status = YARD_GAVE_UP;
    }
    if (!record->first_portal)
        record->first_portal = at.first_portal + 1;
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
        if (!tile_at(&work, tiles.tiles[i])->first_portal)
            missing.tiles[missing.count++] = tiles.tiles[i];
    unlock(potentials);
    if (missing.count == 0)
        return YARD_OK;
    uint32_t *rows = calloc(hierarchy->root->strides_below + YARD_LANES, sizeof *rows);
    if (!rows)
        return YARD_ERR_NOMEM;
    descend(&work, (descent){hierarchy->root, hierarchy->grid->world, potentials->inside, 0},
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

/* Whether the field is fast must not depend on which tiles are asked for. So unless no distance can
 * be too long, all are found now. */
static yard_status solve_portals(solver *work)
{
    const yard_nav_grid *nav = work->nav;
    work->potentials->inside = ascend(
        work, work->hierarchy->root, nav->world,
        (yard_tile_span){work->potentials->near_tiles.items, work->potentials->near_tiles.count});
    if (work->status != YARD_OK ||
        work->farthest_near + 2 * work->hierarchy->root->longest_upward < MAX_DISTANCE)
        return work->status;
    return yard_potentials_extend_over(work->potentials, work->hierarchy, nav->world, work->stop);
}

yard_status yard_potentials_solve(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                                  const yard_cell_set *goals, yard_sweeping *sweeping,
                                  yard_stop stop)
{
    const yard_nav_grid *nav = hierarchy->grid;
    if (goals->groups.count * near_area(nav) >= yard_nav_tile_count(nav) ||
        nav->component_tree->highest_cost > MAX_CELL_COST)
        return YARD_GAVE_UP;
    potentials->tiles = calloc(yard_nav_tile_count(nav), sizeof *potentials->tiles);
    solver work = {potentials, nav, hierarchy, sweeping, stop, .status = YARD_OK};
    potentials->distances =
        malloc((hierarchy->root->leaf_strides + 1) * sizeof *potentials->distances);
    if (!potentials->tiles || !potentials->distances ||
        !YARD_RESERVE(potentials->near_labels, near_area(nav)))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; work.status == YARD_OK && i < goals->groups.count; i++) {
        if (!begin_sweep(&work, goals->groups.items[i].tile, near_tiles(nav)) ||
            !yard_sweeping_add_goals(sweeping, goals, stop))
            return yard_failure(stop);
        work.status = run_sweep(&work);
    }
    return work.status == YARD_OK ? solve_portals(&work) : work.status;
}

yard_status yard_potentials_add_seeds(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                                      const yard_seed *seeds, size_t count, yard_sweeping *sweeping,
                                      yard_stop stop)
{
    const yard_nav_grid *nav = hierarchy->grid;
    solver work = {potentials, nav, hierarchy, sweeping, stop, .status = YARD_OK};
    bool is_even = yard_nav_is_even(nav);
    if (!is_even && count * near_area(nav) >= SWEEPS_PER_DIJKSTRA * yard_nav_tile_count(nav))
        return YARD_GAVE_UP;
    int32_t even_tiles = count <= YARD_FEW_SEEDS ? EVEN_NEAR_TILES : 0;
    for (size_t i = 0; work.status == YARD_OK && i < count; i++) {
        int32_t tiles = is_even ? even_tiles : yard_near_tiles(nav, seeds[i].cell);
        if (seeds[i].distance.units >= MAX_DISTANCE)
            return YARD_GAVE_UP;
        if (!begin_sweep(&work, yard_tile_of(seeds[i].cell), tiles) ||
            !yard_sweeping_add_source(sweeping, seeds[i].cell, seeds[i].distance.units))
            return YARD_ERR_NOMEM;
        work.status = run_sweep(&work);
    }
    free_rows(potentials->inside);
    potentials->inside = NULL;
    potentials->inside_bytes = 0;
    for (size_t i = 0; i < yard_nav_tile_count(nav); i++)
        potentials->tiles[i].first_portal = 0;
    return work.status == YARD_OK ? solve_portals(&work) : work.status;
}

yard_tile_potentials yard_potentials_of_tile(const yard_potentials *potentials,
                                             const yard_hierarchy *hierarchy, yard_cell tile)
{
    size_t number = yard_nav_tile_number(hierarchy->grid, tile);
    yard_tile_record record = potentials->tiles[number];
    return (yard_tile_potentials){
        hierarchy->leaves[number], potentials->distances + record.first_portal - 1,
        record.near ? potentials->near_labels.items[record.near - 1].labels : NULL};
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
                                    ? yard_label_on_portal(tile.leaf, portal)
                                    : yard_leaf_label(tile.leaf, portal, home->cell_index)) +
                               (tile.distances[portal] << YARD_LABEL_SHIFT);
            best = yard_lesser(offered, best);
        }
    }
    return best;
}
