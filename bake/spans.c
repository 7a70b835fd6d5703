#include "bake/spans.h"

#include <stdlib.h>

#include "bake/extent.h"
#include "bake/progress.h"
#include "bake/solids.h"

enum { TILE = 64, MAX_IN_COLUMN = 250 };

/* A tile has one for each column of a full tile, and one for the end. */
struct yard_column_start {
    uint32_t span, obstacle;
};

/* What decides a span's steps. */
typedef struct {
    float low, high; /* of its ground */
    float top, ceiling;
} opening;

typedef YARD_ARRAY(uint32_t) triangle_list;

typedef struct {
    const yard_reading *in;
    const yard_bake_options *options;
    const yard_mesh *mesh;
    yard_level *level;
    yard_solids solids;
    triangle_list in_band, in_tile;
    /* Those of the spans from `first_open` on: of this band of tiles, and the one before. */
    YARD_ARRAY(opening) openings;
    size_t first_open;
} finder;

yard_column yard_level_column(const yard_level *level, yard_cell cell)
{
    if (cell.x < 0 || cell.y < 0 || cell.x >= level->bounds.width || cell.y >= level->bounds.height)
        return (yard_column){0};
    const struct yard_column_start *start =
        level->tiles[cell.y / TILE * level->tiles_across + cell.x / TILE];
    if (!start)
        return (yard_column){0};
    start += cell.y % TILE * TILE + cell.x % TILE;
    return (yard_column){{start[0].span, start[1].span}, {start[0].obstacle, start[1].obstacle}};
}

/* Whether the line of one of its edges has the triangle on one side and the area on the other. */
static bool is_parted_from(const yard_mesh *mesh, const yard_triangle *triangle, yard_rect area)
{
    for (int i = 0; i < 3; i++) {
        yard_vertex a = mesh->vertices.items[triangle->corners[i]];
        yard_vertex b = mesh->vertices.items[triangle->corners[(i + 1) % 3]];
        yard_vertex c = mesh->vertices.items[triangle->corners[(i + 2) % 3]];
        yard_point normal = {a.v - b.v, b.u - a.u};
        double own = normal.x * (c.u - a.u) + normal.y * (c.v - a.v);
        double middle = normal.x * (area.x + area.width / 2.0 - a.u) +
                        normal.y * (area.y + area.height / 2.0 - a.v);
        if (own * middle <= 0 &&
            2 * fabs(middle) > fabs(normal.x) * area.width + fabs(normal.y) * area.height)
            return true;
    }
    return false;
}

/* Of `from`, or with NULL of the mesh, those that come within a cell of the area. */
static bool select_triangles(const yard_mesh *mesh, const triangle_list *from, yard_rect area,
                             triangle_list *chosen)
{
    area = (yard_rect){area.x - 1, area.y - 1, area.width + 2, area.height + 2};
    chosen->count = 0;
    size_t count = from ? from->count : mesh->triangles.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = from ? from->items[i] : i;
        yard_mesh_box box = yard_triangle_box(mesh, &mesh->triangles.items[index]);
        if (box.max.u >= area.x && box.min.u <= area.x + area.width && box.max.v >= area.y &&
            box.min.v <= area.y + area.height &&
            !is_parted_from(mesh, &mesh->triangles.items[index], area) &&
            !YARD_PUSH(*chosen, index))
            return false;
    }
    return true;
}

static bool has_headroom(const yard_bake_options *options, float top, float ceiling)
{
    return ceiling - top >= options->agent_height - 1.01 * yard_voxel_height(options);
}

static bool add_solid(finder *f, const yard_solid *solid, yard_cell cell)
{
    /* Where ground is the top, its exact height is better than the voxel's. */
    float surface =
        solid->top - solid->high <= 1.01 * yard_voxel_height(f->options) ? solid->high : solid->top;
    bool is_span = solid->is_ground && has_headroom(f->options, surface, solid->ceiling);
    float top = is_span ? solid->low : solid->top;
    bool is_thick = top - solid->bottom > 2.5 * yard_voxel_height(f->options);
    /* What is thin and no ground is the underside of something. */
    if ((is_thick || solid->is_ground != is_span) &&
        !YARD_PUSH(f->level->obstacles, (yard_obstacle){solid->bottom, top}))
        return false;
    f->level->cramped += solid->is_ground != is_span;
    if (!is_span)
        return true;
    yard_span span = {.x = (uint16_t)cell.x,
                      .y = (uint16_t)cell.y,
                      .height = solid->height + 0.0F, /* never -0 */
                      .terrain = solid->terrain,
                      .floor = YARD_NO_FLOOR};
    memset(span.steps, YARD_NO_STEP, sizeof span.steps);
    return YARD_PUSH(f->level->spans, span) &&
           YARD_PUSH(f->openings, (opening){solid->low, solid->high, surface, solid->ceiling});
}

static bool add_tile(finder *f, yard_cell corner)
{
    yard_level *level = f->level;
    yard_rect tile = {level->bounds.x + corner.x, level->bounds.y + corner.y,
                      yard_min(TILE, level->bounds.width - corner.x),
                      yard_min(TILE, level->bounds.height - corner.y)};
    if (!yard_got_memory(f->in, select_triangles(f->mesh, &f->in_band, tile, &f->in_tile) &&
                                    yard_solids_find(f->options, f->mesh, f->in_tile.items,
                                                     f->in_tile.count, tile, &f->solids)))
        return false;
    if (f->solids.count == 0)
        return true;
    struct yard_column_start *starts = malloc((TILE * TILE + 1) * sizeof *starts);
    level->tiles[corner.y / TILE * level->tiles_across + corner.x / TILE] = starts;
    if (!yard_got_memory(f->in, starts))
        return false;
    const yard_solid *solid = f->solids.items;
    const yard_solid *end = solid + f->solids.count;
    for (int32_t i = 0; i <= TILE * TILE; i++) {
        starts[i] = (struct yard_column_start){(uint32_t)level->spans.count,
                                               (uint32_t)level->obstacles.count};
        yard_cell at = {i % TILE, i / TILE};
        uint32_t column = at.x < tile.width ? (uint32_t)(at.y * tile.width + at.x) : UINT32_MAX;
        for (; solid < end && solid->column == column; solid++)
            if (!yard_got_memory(
                    f->in, add_solid(f, solid, (yard_cell){corner.x + at.x, corner.y + at.y})))
                return false;
        if (level->spans.count - starts[i].span > MAX_IN_COLUMN)
            return YARD_REFUSE(f->in, 0, "it has over %d floors in one place; " YARD_FLOORS_ADVICE,
                               MAX_IN_COLUMN);
    }
    return (level->spans.count <= YARD_MAX_BAKED_CELLS &&
            level->obstacles.count <= 2 * (size_t)YARD_MAX_BAKED_CELLS) ||
           YARD_REFUSE(f->in, 0, "it comes to over the limit of %d cells; " YARD_SIZE_ADVICE,
                       YARD_MAX_BAKED_CELLS);
}

/* The climb is from the top of one cell's ground to the foot of the other's, so a slope is whole
 * however large the cells are. */
static bool can_step(const yard_bake_options *options, opening a, opening b)
{
    float climb = a.low > b.high ? a.low - b.high : b.low - a.high;
    return climb <= options->max_climb + yard_voxel_height(options) / 8 &&
           has_headroom(options, a.top > b.top ? a.top : b.top,
                        a.ceiling < b.ceiling ? a.ceiling : b.ceiling);
}

static void join_side(const finder *f, uint32_t from, unsigned side)
{
    yard_level *level = f->level;
    yard_span *span = &level->spans.items[from];
    yard_range next =
        yard_level_column(level, yard_level_beside(level, yard_span_cell(span), side)).spans;
    unsigned back = yard_level_opposite(level, side);
    for (uint32_t to = next.first; to < next.end && span->steps[side] == YARD_NO_STEP; to++) {
        yard_span *other = &level->spans.items[to];
        if (other->steps[back] == YARD_NO_STEP &&
            can_step(f->options, f->openings.items[from - f->first_open],
                     f->openings.items[to - f->first_open])) {
            span->steps[side] = (uint8_t)(to - next.first);
            other->steps[back] =
                (uint8_t)(from - yard_level_column(level, yard_span_cell(span)).spans.first);
        }
    }
}

static bool add_band(finder *f, int32_t y)
{
    yard_level *level = f->level;
    size_t first = level->spans.count;
    yard_rect band = {level->bounds.x, level->bounds.y + y, level->bounds.width, TILE};
    if (!yard_got_memory(f->in, select_triangles(f->mesh, NULL, band, &f->in_band)))
        return false;
    for (int32_t x = 0; x < level->bounds.width; x += TILE) {
        if (!add_tile(f, (yard_cell){x, y}))
            return false;
        yard_progress("voxelising",
                      (y + (double)x / level->bounds.width * TILE) / (level->tiles_down * TILE));
    }
    for (size_t i = first; i < level->spans.count; i++)
        for (unsigned side = 0; side < level->sides; side++)
            if (level->spans.items[i].steps[side] == YARD_NO_STEP)
                join_side(f, (uint32_t)i, side);
    f->openings.count = level->spans.count - first;
    if (f->openings.count > 0)
        memmove(f->openings.items, f->openings.items + (first - f->first_open),
                f->openings.count * sizeof *f->openings.items);
    f->first_open = first;
    return true;
}

bool yard_level_find(const yard_reading *in, const yard_bake_options *options,
                     const yard_mesh *mesh, yard_rect bounds, yard_level *level)
{
    *level = (yard_level){.bounds = bounds,
                          .grid = yard_grid_from(options->grid, (yard_cell){bounds.x, bounds.y}),
                          .sides = yard_grid_is_hex(options->grid) ? YARD_HEX_SIDES : 4,
                          .tiles_across = (bounds.width + TILE - 1) / TILE,
                          .tiles_down = (bounds.height + TILE - 1) / TILE};
    level->tiles = calloc((size_t)level->tiles_across * (size_t)level->tiles_down,
                          sizeof(struct yard_column_start *));
    finder f = {.in = in, .options = options, .mesh = mesh, .level = level};
    bool ok = yard_got_memory(in, level->tiles);
    for (int32_t y = 0; ok && y < bounds.height; y += TILE)
        ok = add_band(&f, y);
    free(f.solids.items);
    free(f.in_band.items);
    free(f.in_tile.items);
    free(f.openings.items);
    return ok;
}

void yard_level_clear(yard_level *level)
{
    for (int32_t i = 0; level->tiles && i < level->tiles_across * level->tiles_down; i++)
        free(level->tiles[i]);
    free(level->tiles);
    free(level->spans.items);
    free(level->obstacles.items);
    *level = (yard_level){0};
}

uint8_t *yard_level_clearances(const yard_level *level)
{
    size_t count = level->spans.count;
    uint8_t *clearances = calloc(count + 1, 1);
    uint32_t *queue = malloc((count + 1) * sizeof *queue);
    size_t end = 0;
    for (uint32_t i = 0; clearances && queue && i < count; i++)
        if (memchr(level->spans.items[i].steps, YARD_NO_STEP, level->sides)) {
            clearances[i] = 1;
            queue[end++] = i;
        }
    for (size_t i = 0; i < end; i++)
        for (unsigned side = 0; side < level->sides; side++) {
            uint32_t next = yard_level_step(level, queue[i], side);
            if (next == YARD_NO_SPAN || clearances[next])
                continue;
            clearances[next] = (uint8_t)yard_min(clearances[queue[i]] + 1, UINT8_MAX);
            queue[end++] = next;
        }
    if (!queue) {
        free(clearances);
        return NULL;
    }
    free(queue);
    return clearances;
}
