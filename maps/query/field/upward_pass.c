/* The exact labels around the goals, and the upward pass of potentials.h. */
#include <stdlib.h>

#include "maps/hierarchy/detours.h"
#include "maps/hierarchy/distance_query.h"
#include "maps/query/field/potentials_internal.h"

enum {
    EVEN_NEAR_TILES = 1,     /* around a goal's, on each side */
    MAX_CELL_COST = 5000,    /* for which the way across a tile fits a label */
    SWEEPS_PER_DIJKSTRA = 4, /* over one tile, in the same time */
    TILE_NS = 3000,
};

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
    free(potentials->takes_ramp);
    free_rows(potentials->inside);
    free(potentials->near_labels.items);
    free(potentials->near_columns.items);
    *potentials = (yard_potentials){0};
}

size_t yard_potentials_bytes(const yard_potentials *potentials, const yard_hierarchy *hierarchy)
{
    const size_t per_portal = sizeof(uint32_t) + (potentials->takes_ramp ? sizeof(bool) : 0);
    return yard_nav_tile_count(hierarchy->grid) * sizeof *potentials->tiles +
           hierarchy->root->leaf_strides * per_portal + potentials->inside_bytes +
           potentials->near_labels.capacity * sizeof(yard_tile_labels);
}

/* Lowers a tile's near labels to the fast sweep's. */
static bool take_sweeping(solver *work, yard_cell tile)
{
    yard_potentials *potentials = work->potentials;
    yard_tile_record *record = tile_at(work, tile);
    if (!record->near) {
        if (!YARD_RESERVE(potentials->near_labels, potentials->near_labels.count + 1) ||
            !YARD_PUSH(potentials->near_columns, yard_nav_column_of(work->nav, tile)))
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
    const yard_block column = yard_rect_of(yard_nav_column_of(work->nav, tile));
    const yard_block block = yard_rect_overlap(work->nav->columns, yard_rect_grown(column, tiles));
    return yard_hierarchy_begin_sweep(work->hierarchy, work->sweeping, block);
}

/* Runs the sweep that has been begun, and keeps its labels. */
static yard_status run_sweep(solver *work)
{
    yard_status status = yard_sweeping_run(work->sweeping, false, work->stop);
    for (size_t i = 0; status == YARD_OK && i < work->sweeping->tiles.count; i++) {
        const yard_sweeping_tile *tile = &work->sweeping->tiles.items[i];
        if (tile->page && !(take_sweeping(work, tile->place) && yard_meter(work->stop, TILE_NS)))
            return yard_failure(work->stop);
    }
    return status;
}

/* Sets a leaf's inside row from its tile's near labels. */
static void read_near_labels(solver *work, const yard_leaf *leaf, yard_cell tile, uint32_t *row)
{
    const yard_tile_labels *labels =
        &work->potentials->near_labels.items[tile_at(work, tile)->near - 1];
    yard_row_clear(row, leaf->cluster.stride);
    for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++) {
        if (leaf->portals[portal] == YARD_NO_CELL)
            continue;
        uint32_t distance = yard_label_distance(labels->labels[leaf->portals[portal]]);
        if (distance != YARD_FAR && distance > work->farthest_near)
            work->farthest_near = distance;
        row[portal] = distance;
    }
    yard_leaf_add_links(leaf, work->hierarchy->kernels, row);
}

/* Joins the rows of a column's floors as ascend does those of two halves. */
static void ascend_column(solver *work, const yard_cluster *cluster, yard_cell at, uint32_t *row)
{
    const yard_column *column = cluster->column;
    uint32_t *rows = malloc((cluster->leaf_strides + 1) * sizeof *rows);
    if (!rows) {
        work->status = YARD_ERR_NOMEM;
        return;
    }
    for (int32_t floor = 0; floor < column->floor_count; floor++) {
        const yard_cell tile = yard_nav_tile_raised(work->nav, at, floor);
        uint32_t *own = rows + column->floors[floor].strides_before;
        if (!tile_at(work, tile)->near)
            continue;
        read_near_labels(work, column->floors[floor].leaf, tile, own);
        yard_cluster_lift_part_cut(cluster, work->hierarchy->kernels, floor, own, row);
    }
    for (int32_t floor = 0; floor < column->floor_count; floor++)
        if (tile_at(work, yard_nav_tile_raised(work->nav, at, floor))->near)
            yard_column_take_floor(column, floor, rows + column->floors[floor].strides_before, row);
    free(rows);
    (void)meter_cluster(work, cluster);
}

/* The upward pass, for a cluster and those of its columns that have near labels. A leaf reads its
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
        if (cluster->column)
            ascend_column(work, cluster, near.tiles[0], result->row);
        else
            read_near_labels(work, (const yard_leaf *)cluster, near.tiles[0], result->row);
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

/* Whether the field is fast must not depend on which tiles are asked for. So unless no distance can
 * be too long, all are found now. */
static yard_status solve_portals(solver *work)
{
    const yard_nav_grid *nav = work->nav;
    const yard_tile_list *near = &work->potentials->near_columns;
    work->potentials->inside = ascend(work, work->hierarchy->root, nav->columns,
                                      (yard_tile_span){near->items, near->count});
    if (work->status != YARD_OK ||
        work->farthest_near + 2 * work->hierarchy->root->longest_upward < MAX_DISTANCE)
        return work->status;
    return yard_potentials_extend_over(work->potentials, work->hierarchy, nav->world, work->stop);
}

/* Whether a tile with goals is the lowest of its column. Its sweep serves them all. */
static bool is_lowest_with_goals(const yard_nav_grid *nav, const yard_cell_set *goals,
                                 yard_cell tile)
{
    for (int32_t down = yard_nav_tile_floor(nav, tile); down > 0; down--)
        if (yard_cell_set_group(goals, yard_nav_tile_raised(nav, tile, -down)))
            return false;
    return true;
}

yard_status yard_potentials_solve(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                                  const yard_cell_set *goals, yard_sweeping *sweeping,
                                  yard_stop stop)
{
    const yard_nav_grid *nav = hierarchy->grid;
    size_t sweeps = 0;
    for (size_t i = 0; i < goals->groups.count; i++)
        sweeps += is_lowest_with_goals(nav, goals, goals->groups.items[i].tile);
    if (sweeps * near_area(nav) >= yard_rect_area(nav->columns) ||
        !yard_hierarchy_has_tables(hierarchy) || nav->component_tree->highest_cost > MAX_CELL_COST)
        return YARD_GAVE_UP;
    potentials->tiles = calloc(yard_nav_tile_count(nav), sizeof *potentials->tiles);
    solver work = {potentials, nav, hierarchy, sweeping, stop, .status = YARD_OK};
    potentials->distances =
        malloc((hierarchy->root->leaf_strides + 1) * sizeof *potentials->distances);
    if (yard_nav_has_ramps(nav))
        potentials->takes_ramp = malloc((hierarchy->root->leaf_strides + 1) * sizeof(bool));
    if (!potentials->tiles || !potentials->distances ||
        (yard_nav_has_ramps(nav) && !potentials->takes_ramp) ||
        !YARD_RESERVE(potentials->near_labels, near_area(nav)))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; work.status == YARD_OK && i < goals->groups.count; i++) {
        if (!is_lowest_with_goals(nav, goals, goals->groups.items[i].tile))
            continue;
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
    if (!is_even && count * near_area(nav) >= SWEEPS_PER_DIJKSTRA * yard_rect_area(nav->columns))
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
