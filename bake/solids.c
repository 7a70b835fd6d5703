/* Recast voxelises the triangles. Those that are ground are then sampled at the cells' centres,
 * which gives exact heights and terrain, and does not depend on their order. */

#include "bake/solids.h"

#include <stdlib.h>

#include "bake/extent.h"
#include "bake/voxels.h"

/* A box of voxels is lower than some levels, so a tile is voxelised in slices. Each gives the
 * solids whose tops are in its middle, and sees enough below and above to judge them. */
enum { MARGIN = 256, SLICE = YARD_VOXEL_LEVELS - 2 * MARGIN };

/* One voxelisation: a slice of the tile's even or odd lines, or on squares of all. */
typedef struct {
    const yard_bake_options *options;
    const yard_mesh *mesh;
    const uint32_t *triangles;
    size_t count;
    yard_rect tile;
    int parity;
    yard_point corner; /* of the tile's first cell, were it on such a line */
    double voxel;      /* its height */
    double base;       /* of the box, in voxels */
    yard_solids *solids;
    uint32_t *first; /* each column's first solid of this pass, and the end */
} pass;

/* A triangle's corners, in cells from the tile's corner. */
typedef struct {
    yard_vertex at[3];
} corners;

static corners corners_of(const pass *p, const yard_triangle *triangle)
{
    corners local;
    for (int i = 0; i < 3; i++) {
        yard_vertex at = p->mesh->vertices.items[triangle->corners[i]];
        local.at[i] = (yard_vertex){at.u - p->corner.x, at.v - p->corner.y, at.height};
    }
    return local;
}

/* A wall on the border of two cells would fill the one with the higher number. So it is moved a
 * little, into the solid that it bounds. */
static corners moved_inwards(corners local, bool is_z_up)
{
    const double step = 1.0 / 512;
    const yard_vertex a = local.at[0];
    const yard_vertex b = local.at[1];
    const yard_vertex c = local.at[2];
    if ((a.u != b.u || a.u != c.u) && (a.v != b.v || a.v != c.v))
        return local;
    /* With y up, the axes u, v and height are left-handed. */
    double hand = is_z_up ? 1 : -1;
    double to_u =
        hand * ((b.v - a.v) * (c.height - a.height) - (b.height - a.height) * (c.v - a.v));
    double to_v =
        hand * ((b.height - a.height) * (c.u - a.u) - (b.u - a.u) * (c.height - a.height));
    for (int i = 0; i < 3; i++) {
        local.at[i].u -= step * ((to_u > 0) - (to_u < 0));
        local.at[i].v -= step * ((to_v > 0) - (to_v < 0));
    }
    return local;
}

/* The box has a border of one column, which is not read. */
static bool voxelise(const pass *p, yard_voxels *voxels)
{
    for (size_t i = 0; i < p->count; i++) {
        corners local = moved_inwards(corners_of(p, &p->mesh->triangles.items[p->triangles[i]]),
                                      p->options->is_z_up);
        float values[9];
        for (size_t j = 0; j < 3; j++) {
            values[3 * j] = (float)(local.at[j].u + 1);
            values[3 * j + 1] = (float)(local.at[j].height / p->voxel - p->base);
            values[3 * j + 2] = (float)(local.at[j].v + 1);
        }
        if (!yard_voxels_add(voxels, values))
            return false;
    }
    return true;
}

static bool is_on_own_line(const pass *p, int32_t x, int32_t y)
{
    yard_grid grid = p->options->grid;
    return !yard_grid_is_hex(grid) ||
           ((yard_grid_shifts_columns(grid) ? p->tile.x + x : p->tile.y + y) & 1) == p->parity;
}

static float height_of(const pass *p, int level)
{
    return (float)((p->base + level) * p->voxel);
}

static bool list_solids(const pass *p, const yard_voxels *voxels)
{
    yard_voxel_run runs[YARD_VOXEL_LEVELS / 2 + 1];
    uint32_t column = 0;
    for (int32_t y = 0; y < p->tile.height; y++)
        for (int32_t x = 0; x < p->tile.width; x++, column++) {
            p->first[column] = (uint32_t)p->solids->count;
            size_t count =
                is_on_own_line(p, x, y) ? yard_voxels_read(voxels, x + 1, y + 1, runs) : 0;
            for (size_t i = 0; i < count; i++) {
                yard_solid solid = {.column = column,
                                    .bottom = height_of(p, runs[i].bottom),
                                    .top = height_of(p, runs[i].top),
                                    .ceiling = i + 1 < count ? height_of(p, runs[i + 1].bottom)
                                                             : INFINITY};
                if (!YARD_PUSH(*p->solids, solid))
                    return false;
            }
        }
    p->first[column] = (uint32_t)p->solids->count;
    return true;
}

static bool is_within_step(const pass *p, float top, float ground)
{
    return top - ground <= p->options->max_climb + 1.01 * p->voxel;
}

/* Of the ground that lies within a step of a solid's top, that nearest the centre counts, then the
 * highest. A road that lies flush with the grass beats it if only the road has a terrain. */
static bool beats(const pass *p, const yard_solid *sample, const yard_solid *solid)
{
    if (!solid->is_ground)
        return true;
    if (sample->miss != solid->miss)
        return sample->miss < solid->miss;
    if (fabsf(sample->height - solid->height) > p->voxel / 16)
        return sample->height > solid->height;
    return sample->has_terrain >= solid->has_terrain;
}

/* `sample` has one triangle's ground in one column. */
static void offer(const pass *p, yard_solid sample)
{
    yard_solid *solid = p->solids->items + p->first[sample.column];
    const yard_solid *end = p->solids->items + p->first[sample.column + 1];
    while (solid < end && solid->top < sample.low - p->voxel)
        solid++;
    if (solid == end || !is_within_step(p, solid->top, sample.high))
        return;
    float high = solid->is_ground && solid->high > sample.high ? solid->high : sample.high;
    if (beats(p, &sample, solid)) {
        sample.bottom = solid->bottom;
        sample.top = solid->top;
        sample.ceiling = solid->ceiling;
        *solid = sample;
    }
    solid->high = high;
}

/* A line, as the distance from it in cells, which is positive inside the triangle. */
typedef struct {
    double per_u, per_v, at_origin;
} edge;

static edge edge_between(yard_vertex a, yard_vertex b, double sign)
{
    double scale = sign / sqrt((b.u - a.u) * (b.u - a.u) + (b.v - a.v) * (b.v - a.v));
    edge line = {(a.v - b.v) * scale, (b.u - a.u) * scale, 0};
    line.at_origin = -line.per_u * a.u - line.per_v * a.v;
    return line;
}

static double clamped(double value, double min, double max)
{
    return value < min ? min : value > max ? max : value;
}

/* Narrows the columns from *left up to *right to those whose cells in row y overlap the triangle.
 */
static void narrow_to_row(const edge edges[3], int32_t y, int32_t *left, int32_t *right)
{
    for (const edge *e = edges; e < edges + 3; e++) {
        /* How far inside the line is the innermost corner of the cell at column 0. */
        double inside = e->per_u / 2 + e->per_v * (y + 0.5) + e->at_origin +
                        (fabs(e->per_u) + fabs(e->per_v)) / 2 - 1e-6;
        if (e->per_u > 0)
            *left = (int32_t)ceil(clamped(-inside / e->per_u, *left, *right));
        else if (e->per_u < 0)
            *right = (int32_t)ceil(clamped(-inside / e->per_u, *left, *right));
        else if (inside < 0)
            *right = *left;
    }
}

/* How far a point is outside the triangle, or 0. */
static double miss_of(const edge edges[3], double u, double v)
{
    double miss = 0;
    for (const edge *e = edges; e < edges + 3; e++) {
        double outside = -(e->per_u * u + e->per_v * v + e->at_origin);
        miss = outside > miss && outside > 1e-6 ? outside : miss;
    }
    return miss;
}

static void sample_triangle(const pass *p, const yard_triangle *triangle)
{
    corners local = corners_of(p, triangle);
    const yard_vertex a = local.at[0];
    const yard_vertex b = local.at[1];
    const yard_vertex c = local.at[2];
    double twice_area = (b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u);
    if (twice_area == 0)
        return;
    double sign = twice_area > 0 ? 1 : -1;
    const edge edges[] = {edge_between(a, b, sign), edge_between(b, c, sign),
                          edge_between(c, a, sign)};
    double per_u =
        ((b.height - a.height) * (c.v - a.v) - (c.height - a.height) * (b.v - a.v)) / twice_area;
    double per_v =
        ((c.height - a.height) * (b.u - a.u) - (b.height - a.height) * (c.u - a.u)) / twice_area;
    double rise = (fabs(per_u) + fabs(per_v)) / 2; /* from a cell's centre to its highest corner */
    yard_mesh_box box = yard_triangle_box(p->mesh, triangle);
    int32_t bottom = (int32_t)ceil(clamped(box.max.v - p->corner.y, 0, p->tile.height));
    for (int32_t y = (int32_t)clamped(box.min.v - p->corner.y, 0, p->tile.height); y < bottom;
         y++) {
        int32_t left = (int32_t)clamped(box.min.u - p->corner.x, 0, p->tile.width);
        int32_t right = (int32_t)ceil(clamped(box.max.u - p->corner.x, 0, p->tile.width));
        narrow_to_row(edges, y, &left, &right);
        for (int32_t x = left; x < right; x++) {
            double height = a.height + per_u * (x + 0.5 - a.u) + per_v * (y + 0.5 - a.v);
            offer(p, (yard_solid){
                         .column = (uint32_t)(y * p->tile.width + x),
                         .is_ground = true,
                         .has_terrain = triangle->has_terrain,
                         .terrain = triangle->terrain,
                         .high = (float)clamped(height + rise, box.min.height, box.max.height),
                         .height = (float)clamped(height, box.min.height, box.max.height),
                         .low = (float)clamped(height - rise, box.min.height, box.max.height),
                         .miss = (float)miss_of(edges, x + 0.5, y + 0.5)});
        }
    }
}

/* What hangs within a step above ground, such as a low rail, is stepped over: it joins that solid.
 */
static void join_low_obstacles(const pass *p)
{
    yard_solid *solids = p->solids->items;
    size_t kept = p->first[0];
    for (size_t i = kept; i < p->solids->count; i++) {
        yard_solid *below = kept > p->first[0] ? &solids[kept - 1] : NULL;
        if (below && below->column == solids[i].column && below->is_ground &&
            !solids[i].is_ground && is_within_step(p, solids[i].top, below->high)) {
            below->top = solids[i].top;
            below->ceiling = solids[i].ceiling;
        } else {
            solids[kept++] = solids[i];
        }
    }
    p->solids->count = kept;
}

/* Keeps the solids that belong to this slice. One that runs on above it stays too, as a wall. */
static void trim_to_slice(const pass *p)
{
    size_t kept = p->first[0];
    float least = height_of(p, MARGIN);
    float most = height_of(p, MARGIN + SLICE);
    for (size_t i = kept; i < p->solids->count; i++) {
        yard_solid solid = p->solids->items[i];
        solid.is_ground = solid.is_ground && solid.top <= most;
        if (solid.top > least && solid.bottom <= most)
            p->solids->items[kept++] = solid;
    }
    p->solids->count = kept;
}

static bool run_pass(const pass *p)
{
    yard_voxels *voxels = yard_voxels_create(p->tile.width + 2, p->tile.height + 2);
    bool ok = voxels && voxelise(p, voxels) && list_solids(p, voxels);
    yard_voxels_free(voxels);
    for (size_t i = 0; ok && i < p->count; i++)
        if (p->mesh->triangles.items[p->triangles[i]].is_ground)
            sample_triangle(p, &p->mesh->triangles.items[p->triangles[i]]);
    if (!ok)
        return false;
    join_low_obstacles(p);
    trim_to_slice(p);
    return true;
}

/* The lowest level, at or above `least`, where the top of some ground may be; else infinity. */
static double next_ground(const pass *p, double least)
{
    double next = INFINITY;
    for (size_t i = 0; i < p->count; i++) {
        const yard_triangle *triangle = &p->mesh->triangles.items[p->triangles[i]];
        if (!triangle->is_ground)
            continue;
        yard_mesh_box box = yard_triangle_box(p->mesh, triangle);
        if ((box.max.height + p->options->max_climb) / p->voxel + 2 > least)
            next = fmin(next, fmax(floor(box.min.height / p->voxel) - 2, least));
    }
    return next;
}

static int by_place(const void *first, const void *second)
{
    const yard_solid *a = first;
    const yard_solid *b = second;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->top > b->top) - (a->top < b->top);
}

bool yard_solids_find(const yard_bake_options *options, const yard_mesh *mesh,
                      const uint32_t *triangles, size_t count, yard_rect tile, yard_solids *solids)
{
    solids->count = 0;
    pass p = {.options = options,
              .mesh = mesh,
              .triangles = triangles,
              .count = count,
              .tile = tile,
              .voxel = yard_voxel_height(options),
              .solids = solids,
              .first = malloc(((size_t)yard_rect_area(tile) + 1) * sizeof *p.first)};
    bool ok = p.first != NULL;
    int passes = 0;
    double level = next_ground(&p, -INFINITY);
    while (ok && level < INFINITY) {
        p.base = level - MARGIN;
        for (p.parity = 0; ok && p.parity <= yard_grid_is_hex(options->grid);
             p.parity++, passes++) {
            p.corner = yard_point_plus((yard_point){tile.x, tile.y}, yard_line_shift(options->grid),
                                       p.parity);
            ok = run_pass(&p);
        }
        level = next_ground(&p, level + SLICE);
    }
    if (ok && passes > 1 && solids->count > 1)
        qsort(solids->items, solids->count, sizeof *solids->items, by_place);
    free(p.first);
    return ok;
}
