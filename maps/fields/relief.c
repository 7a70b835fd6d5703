#include "maps/fields/relief.h"

#include <stdlib.h>
#include <string.h>

#include "maps/fields/dense.h"

enum {
    NEAR_TILES = 1, /* around a goal's, on each side */
    NEAR_AREA = (2 * NEAR_TILES + 1) * (2 * NEAR_TILES + 1),
    LONGEST_DISTANCE = 1 << 26, /* leaves room in a mark for the way across a tile */
};

/* The distances from a cluster's portals to the goals, by ways that stay inside it. Only clusters
 * with a goal in or near them have one. */
typedef struct rise {
    struct rise *halves[2];
    uint32_t row[];
} rise;

typedef struct {
    yard_relief *relief;
    const yard_view *view;
    yard_tile_list near_tiles;
    yard_status status;
} solver;

void yard_relief_clear(yard_relief *relief)
{
    free(relief->tiles);
    free(relief->distances.items);
    free(relief->near_marks.items);
    *relief = (yard_relief){0};
}

size_t yard_relief_bytes(const yard_relief *relief, const yard_view *view)
{
    return yard_view_tile_count(view) * sizeof *relief->tiles +
           relief->distances.capacity * sizeof(uint32_t) +
           relief->near_marks.capacity * sizeof(yard_plane);
}

static yard_relief_tile *tile_at(const solver *work, yard_cell tile)
{
    return &work->relief->tiles[yard_view_tile_number(work->view, tile)];
}

/* Lowers a tile's near marks to the flood's. */
static bool take_flood(solver *work, const yard_flood *flood, yard_cell tile)
{
    yard_relief *relief = work->relief;
    yard_relief_tile *record = tile_at(work, tile);
    if (!record->near) {
        if (!YARD_RESERVE(relief->near_marks, relief->near_marks.count + 1) ||
            !YARD_PUSH(work->near_tiles, tile))
            return false;
        record->near = (uint32_t)++relief->near_marks.count;
        for (int spot = 0; spot < YARD_PLANE; spot++)
            relief->near_marks.items[record->near - 1].marks[spot] = YARD_MARK_FAR;
    }
    uint32_t *marks = relief->near_marks.items[record->near - 1].marks;
    for (int y = 0; y < YARD_SPAN; y++) {
        for (int x = 0; x < YARD_SPAN; x++) {
            uint64_t mark =
                yard_flood_mark(flood, (yard_cell){tile.x * YARD_TILE + x, tile.y * YARD_TILE + y});
            if (mark < marks[yard_spot(x, y)])
                marks[yard_spot(x, y)] = (uint32_t)mark;
        }
    }
    return true;
}

static yard_status flood_around(solver *work, yard_searcher *searcher, const yard_goals *goals,
                                yard_cell centre)
{
    yard_block block = yard_rect_overlap(work->view->world,
                                         (yard_block){centre.x - NEAR_TILES, centre.y - NEAR_TILES,
                                                      2 * NEAR_TILES + 1, 2 * NEAR_TILES + 1});
    yard_status status =
        yard_flood_from_goals(work->view, searcher, goals, block,
                              (yard_step_weights){YARD_STRAIGHT_UNITS, YARD_DIAGONAL_UNITS});
    for (yard_cell tile = {0, block.y}; status == YARD_OK && tile.y < block.y + block.height;
         tile.y++)
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++)
            if (!take_flood(work, &searcher->flood, tile))
                return YARD_ERR_NOMEM;
    return status;
}

static void free_rise(rise *gone)
{
    if (!gone)
        return;
    free_rise(gone->halves[0]);
    free_rise(gone->halves[1]);
    free(gone);
}

static rise *climb(solver *work, const yard_cluster *cluster, yard_block block, yard_tile_span near)
{
    if (near.count == 0)
        return NULL;
    rise *result = calloc(1, sizeof *result + cluster->stride * sizeof(uint32_t));
    if (!result) {
        work->status = YARD_ERR_NOMEM;
        return NULL;
    }
    yard_row_clear(result->row, cluster->stride);
    if (yard_block_is_tile(block)) {
        const yard_leaf *leaf = (const yard_leaf *)cluster;
        const yard_plane *plane =
            &work->relief->near_marks.items[tile_at(work, near.tiles[0])->near - 1];
        for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++)
            result->row[portal] = yard_mark_distance(plane->marks[leaf->portal_spots[portal]]);
        return result;
    }
    yard_tile_span near_in[2];
    yard_tile_span_split(near, block, near_in);
    for (int half = 0; half < 2; half++)
        result->halves[half] =
            climb(work, cluster->halves[half], yard_block_half(block, half), near_in[half]);
    /* Both seams first: a half's own distances must not hide a seam portal from the other's. */
    for (int half = 0; half < 2; half++)
        if (result->halves[half])
            yard_cluster_lift_seam(cluster, work->view->kernels, half, result->halves[half]->row,
                                   result->row);
    for (int half = 0; half < 2; half++)
        if (result->halves[half])
            yard_cluster_take_half(cluster, half, result->halves[half]->row, result->row);
    return result;
}

static void keep_distances(solver *work, yard_cell tile, const uint32_t *row, size_t count)
{
    yard_relief *relief = work->relief;
    if (!YARD_RESERVE(relief->distances, relief->distances.count + count + YARD_LANES)) {
        work->status = YARD_ERR_NOMEM;
        return;
    }
    tile_at(work, tile)->first_portal = (uint32_t)relief->distances.count;
    for (size_t i = 0; i < count; i++) {
        if (row[i] >= LONGEST_DISTANCE && row[i] != YARD_FAR)
            work->status = YARD_ERR_TOO_LARGE;
        relief->distances.items[relief->distances.count++] = row[i];
    }
}

/* `row` has the true distances of the cluster's sides, and after it room for the rows below. */
static void descend(solver *work, const yard_cluster *cluster, yard_block block, const rise *inside,
                    uint32_t *row)
{
    uint32_t seam = yard_outline_seam(&cluster->outline);
    uint32_t total = yard_outline_total(&cluster->outline);
    if (yard_block_is_tile(block)) {
        keep_distances(work, (yard_cell){block.x, block.y}, row, total);
        return;
    }
    for (uint32_t portal = 0; portal < seam; portal++) {
        uint32_t outwards = work->view->kernels->least_sum(
            row + seam, yard_cluster_row(cluster, portal) + seam, total - seam);
        row[portal] = inside && inside->row[portal] < outwards ? inside->row[portal] : outwards;
    }
    for (int half = 0; half < 2; half++) {
        const yard_outline *outline = &cluster->halves[half]->outline;
        uint32_t *below = row + cluster->stride;
        for (unsigned side = 0; side < YARD_SIDES; side++)
            memcpy(below + outline->start[side], row + cluster->outline.placed[half][side],
                   yard_outline_on(outline, side) * sizeof *row);
        descend(work, cluster->halves[half], yard_block_half(block, half),
                inside ? inside->halves[half] : NULL, below);
    }
}

static void solve_portals(solver *work)
{
    const yard_view *view = work->view;
    rise *root = climb(work, view->clusters, view->world,
                       (yard_tile_span){work->near_tiles.items, work->near_tiles.count});
    uint32_t *rows = calloc(view->clusters->strides_below + YARD_LANES, sizeof *rows);
    if (!rows)
        work->status = YARD_ERR_NOMEM;
    else if (work->status == YARD_OK)
        descend(work, view->clusters, view->world, root, rows);
    free(rows);
    free_rise(root);
}

yard_status yard_relief_solve(yard_relief *relief, const yard_view *view, yard_searcher *searcher,
                              const yard_goals *goals)
{
    if (goals->tiles.count * NEAR_AREA >= yard_view_tile_count(view))
        return YARD_ERR_TOO_LARGE;
    relief->tiles = calloc(yard_view_tile_count(view), sizeof *relief->tiles);
    solver work = {relief, view, .status = YARD_OK};
    if (!relief->tiles || !YARD_RESERVE(relief->near_marks, (size_t)NEAR_AREA))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; work.status == YARD_OK && i < goals->tiles.count; i++)
        work.status = yard_stop_asked(searcher->stop)
                          ? YARD_STOPPED
                          : flood_around(&work, searcher, goals, goals->tiles.items[i].tile);
    if (work.status == YARD_OK)
        solve_portals(&work);
    free(work.near_tiles.items);
    return work.status;
}

yard_slope yard_relief_slope(const yard_relief *relief, const yard_view *view, yard_cell tile)
{
    const yard_cluster *cluster = view->clusters;
    for (yard_block block = view->world; !yard_block_is_tile(block);) {
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        cluster = cluster->halves[half];
    }
    yard_relief_tile record = relief->tiles[yard_view_tile_number(view, tile)];
    return (yard_slope){(const yard_leaf *)cluster, relief->distances.items + record.first_portal,
                        record.near ? relief->near_marks.items[record.near - 1].marks : NULL};
}

uint32_t yard_relief_mark(const yard_relief *relief, const yard_view *view, yard_cell cell)
{
    uint32_t best = YARD_MARK_FAR;
    yard_holder holders[4];
    int holder_count = yard_holders_of(cell, holders);
    for (const yard_holder *holder = holders; holder < holders + holder_count; holder++) {
        yard_slope slope = yard_relief_slope(relief, view, holder->tile);
        if (slope.near_marks && slope.near_marks[holder->spot] < best)
            best = slope.near_marks[holder->spot];
        for (uint32_t portal = 0; portal < yard_leaf_portal_count(slope.leaf); portal++) {
            /* A portal does not say which way to go from its own cell; another one does. */
            if (slope.distances[portal] == YARD_FAR ||
                slope.leaf->portal_spots[portal] == holder->spot)
                continue;
            uint32_t offered = yard_leaf_mark(slope.leaf, portal, holder->spot) +
                               (slope.distances[portal] << YARD_MARK_SHIFT);
            best = offered < best ? offered : best;
        }
    }
    return best;
}
