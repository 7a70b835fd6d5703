/* Walls and furniture get the height of the ground beside them. A position in one then belongs to
 * that floor, and not to the one below. Cells over a drop get none. */

#include "bake/ground.h"

#include <endian.h>
#include <stdlib.h>

#include "bake/progress.h"

enum { SIDE = 32, MAX_WALL_DEPTH = 32 /* cells */ };

typedef struct {
    uint8_t terrain[SIDE * SIDE];
    uint32_t heights[SIDE * SIDE]; /* little-endian floats */
} patch;

#define NO_HEIGHT UINT32_MAX /* a NaN */

typedef struct {
    yard_cell cell;
    float height;
} place;

/* One floor, while it is drawn. */
typedef struct {
    const yard_level *level;
    const yard_bake_options *options;
    patch **patches; /* NULL where it has nothing */
    int32_t across, down;
    YARD_ARRAY(place) rim; /* cells whose heights may spread into walls */
} canvas;

yard_status yard_bake_edit(yard_snapshot **world, const yard_change *changes, size_t count)
{
    yard_snapshot *next;
    yard_status status = yard_snapshot_edit(*world, changes, count, &next, NULL);
    if (status == YARD_OK) {
        yard_snapshot_release(*world);
        *world = next;
    }
    return status;
}

static patch **patch_of(const canvas *c, yard_cell cell)
{
    return &c->patches[cell.y / SIDE * c->across + cell.x / SIDE];
}

static size_t index_of(yard_cell cell)
{
    return (size_t)(cell.y % SIDE) * SIDE + (size_t)(cell.x % SIDE);
}

static bool draw(canvas *c, place at, uint8_t terrain)
{
    patch **own = patch_of(c, at.cell);
    if (!*own) {
        *own = calloc(1, sizeof **own);
        if (!*own)
            return false;
        memset((*own)->heights, 0xFF, sizeof(*own)->heights);
    }
    uint32_t bits;
    memcpy(&bits, &at.height, sizeof bits);
    (*own)->terrain[index_of(at.cell)] = terrain;
    (*own)->heights[index_of(at.cell)] = htole32(bits);
    return true;
}

/* Whether something stands at this height in the cell, and no floor has ground near it there. */
static bool is_wall(const canvas *c, place at)
{
    yard_column column = yard_level_column(c->level, at.cell);
    double low = at.height - c->options->max_climb;
    double high = at.height + c->options->agent_height;
    bool is_solid = false;
    for (uint32_t i = column.spans.first; i < column.spans.end; i++) {
        const yard_span *span = &c->level->spans.items[i];
        bool is_dropped = span->floor == YARD_NO_FLOOR;
        if (!is_dropped && fabsf(span->height - at.height) < c->options->agent_height / 2)
            return false;
        is_solid |= is_dropped && span->height >= low && span->height <= high;
    }
    for (uint32_t i = column.obstacles.first; i < column.obstacles.end; i++)
        is_solid |= c->level->obstacles.items[i].top >= low &&
                    c->level->obstacles.items[i].bottom <= at.height + c->options->max_climb;
    return is_solid;
}

static bool spread_into_walls(canvas *c)
{
    double depth =
        fmin(ceil(c->options->agent_height / c->options->frame.cell_size), MAX_WALL_DEPTH);
    size_t i = 0;
    for (int round = 0; round < depth; round++)
        for (size_t end = c->rim.count; i < end; i++)
            for (unsigned side = 0; side < c->level->sides; side++) {
                place next = c->rim.items[i];
                next.cell = yard_level_beside(c->level, next.cell, side);
                if (!is_wall(c, next))
                    continue;
                const patch *own = *patch_of(c, next.cell);
                if ((!own || own->heights[index_of(next.cell)] == NO_HEIGHT) &&
                    !(draw(c, next, 0) && YARD_PUSH(c->rim, next)))
                    return false;
            }
    return true;
}

static bool draw_floor(canvas *c, int32_t floor)
{
    c->rim.count = 0;
    for (size_t i = 0; i < c->level->spans.count; i++) {
        const yard_span *span = &c->level->spans.items[i];
        place at = {yard_span_cell(span), span->height};
        if (span->floor == floor &&
            !(draw(c, at, span->terrain) &&
              (!memchr(span->steps, YARD_NO_STEP, c->level->sides) || YARD_PUSH(c->rim, at))))
            return false;
    }
    return spread_into_walls(c);
}

/* One edit for a row of patches, which it frees. `changes` has room for them. */
static yard_status paint_row(const canvas *c, int32_t row, int32_t floor, yard_change *changes,
                             yard_snapshot **world)
{
    patch **patches = patch_of(c, (yard_cell){0, row * SIDE});
    size_t count = 0;
    for (int32_t i = 0; i < c->across; i++)
        if (patches[i])
            changes[count++] =
                (yard_change){.action = YARD_PAINT,
                              .shape.rect = {c->level->bounds.x + i * SIDE,
                                             c->level->bounds.y + row * SIDE, SIDE, SIDE},
                              .floor = floor,
                              .takes_data = true,
                              .data = patches[i]->terrain,
                              .sets_height = true,
                              .height_data = (const uint8_t *)patches[i]->heights};
    yard_status status = count ? yard_bake_edit(world, changes, count) : YARD_OK;
    for (int32_t i = 0; i < c->across; i++) {
        free(patches[i]);
        patches[i] = NULL;
    }
    return status;
}

yard_status yard_ground_paint(const yard_level *level, const yard_bake_options *options,
                              yard_snapshot **world)
{
    canvas c = {.level = level,
                .options = options,
                .across = (level->bounds.width + SIDE - 1) / SIDE,
                .down = (level->bounds.height + SIDE - 1) / SIDE};
    size_t patch_count = (size_t)c.across * (size_t)c.down;
    c.patches = calloc(patch_count, sizeof(patch *));
    yard_change *changes = malloc((size_t)c.across * sizeof *changes);
    yard_status status = c.patches && changes ? YARD_OK : YARD_ERR_NOMEM;
    int32_t floors = yard_snapshot_floors(*world);
    for (int32_t floor = 0; status == YARD_OK && floor < floors; floor++) {
        status = draw_floor(&c, floor) ? YARD_OK : YARD_ERR_NOMEM;
        for (int32_t row = 0; status == YARD_OK && row < c.down; row++) {
            yard_progress("building the world", (floor + (double)row / c.down) / floors);
            status = paint_row(&c, row, floor, changes, world);
        }
    }
    for (size_t i = 0; c.patches && i < patch_count; i++)
        free(c.patches[i]);
    free(c.patches);
    free(c.rim.items);
    free(changes);
    return status;
}
