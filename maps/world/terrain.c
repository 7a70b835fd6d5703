#include "maps/world/terrain.h"

#include <stdlib.h>
#include <string.h>

static yard_sealed_nodes sealed = {.lock = PTHREAD_MUTEX_INITIALIZER};

static yard_terrain *new_draft(size_t cell_count)
{
    yard_terrain *draft = malloc(sizeof *draft + cell_count);
    if (draft) {
        draft->node = YARD_DRAFT_NODE;
        draft->halves[0] = draft->halves[1] = NULL;
    }
    return draft;
}

yard_terrain *yard_terrain_retain(yard_terrain *terrain)
{
    yard_tree_node_retain(&terrain->node);
    return terrain;
}

void yard_terrain_release(yard_terrain *terrain)
{
    if (!terrain || !yard_tree_node_release(&sealed, &terrain->node))
        return;
    yard_terrain_release(terrain->halves[0]);
    yard_terrain_release(terrain->halves[1]);
    free(terrain);
}

size_t yard_terrain_seal(yard_terrain **terrain)
{
    yard_terrain *draft = *terrain;
    if (!draft->node.is_draft)
        return 0;
    yard_terrain **halves = draft->halves;
    size_t tiles = halves[0] ? yard_terrain_seal(&halves[0]) + yard_terrain_seal(&halves[1]) : 1;
    yard_hash hash =
        halves[0] ? yard_hash_join(yard_terrain_hash(halves[0]), yard_terrain_hash(halves[1]))
                  : yard_hash_of(draft->cells, YARD_TILE_CELLS);
    *terrain = yard_tree_node_seal(&sealed, &draft->node, hash);
    if (*terrain != draft)
        yard_terrain_release(draft);
    return tiles;
}

yard_terrain *yard_terrain_tile(const uint8_t cells[YARD_TILE_CELLS])
{
    yard_terrain *tile = new_draft(YARD_TILE_CELLS);
    if (tile) {
        memcpy(tile->cells, cells, YARD_TILE_CELLS);
        yard_terrain_seal(&tile);
    }
    return tile;
}

yard_terrain *yard_terrain_join(yard_terrain *first, yard_terrain *second)
{
    yard_terrain *both = first && second ? new_draft(0) : NULL;
    if (!both) {
        yard_terrain_release(first);
        yard_terrain_release(second);
        return NULL;
    }
    both->halves[0] = first;
    both->halves[1] = second;
    yard_terrain_seal(&both);
    return both;
}

/* A block whose cells all have one value. */
typedef struct {
    yard_cell size;
    uint8_t value;
    yard_terrain *tree; /* a reference */
} uniform_block;

typedef struct {
    yard_floors floors;
    yard_rect bounds;
    const uint8_t *cells;
    uint8_t fill;
    /* Each level of a tree has blocks of at most four sizes, and they have one of two values. */
    uniform_block known[8 * YARD_MAX_STACK_LEVELS];
    size_t known_count;
} builder;

static yard_terrain *build_uniform(builder *work, yard_block block, uint8_t value)
{
    const yard_cell size = {block.width, block.height};
    for (const uniform_block *known = work->known; known < work->known + work->known_count; known++)
        if (yard_cell_equal(known->size, size) && known->value == value)
            return yard_terrain_retain(known->tree);
    yard_terrain *tree;
    if (yard_block_is_tile(block)) {
        uint8_t cells[YARD_TILE_CELLS];
        tree = yard_terrain_tile(memset(cells, value, sizeof cells));
    } else {
        tree = build_uniform(work, yard_block_half(block, 0), value);
        tree = yard_terrain_join(tree, build_uniform(work, yard_block_half(block, 1), value));
    }
    if (tree && work->known_count < YARD_COUNT_OF(work->known))
        work->known[work->known_count++] = (uniform_block){size, value, yard_terrain_retain(tree)};
    return tree;
}

static yard_terrain *build(builder *work, yard_block block)
{
    const yard_rect whole = yard_block_cells(block);
    const int32_t floor = yard_floor_of(work->floors, (yard_cell){whole.x, whole.y});
    const yard_rect area =
        yard_rect_overlap(yard_rect_raised(work->floors, whole, -floor), work->bounds);
    if (!work->cells && (work->fill == 0 || yard_rect_area(area) == yard_rect_area(whole)))
        return build_uniform(work, block, work->fill);
    if (!yard_block_is_tile(block)) {
        yard_terrain *first = build(work, yard_block_half(block, 0));
        return yard_terrain_join(first, build(work, yard_block_half(block, 1)));
    }
    uint8_t tile[YARD_TILE_CELLS] = {0};
    const size_t first_of_floor = (size_t)floor * yard_rect_area(work->bounds);
    for (int32_t row = 0; row < area.height; row++) {
        size_t first =
            first_of_floor + yard_rect_index(work->bounds, (yard_cell){area.x, area.y + row});
        if (work->cells)
            memcpy(&tile[row * YARD_TILE], &work->cells[first], (size_t)area.width);
        else
            memset(&tile[row * YARD_TILE], work->fill, (size_t)area.width);
    }
    return yard_terrain_tile(tile);
}

yard_terrain *yard_terrain_build(yard_floors floors, yard_rect bounds, const uint8_t *cells,
                                 uint8_t fill)
{
    builder work = {floors, {0, 0, bounds.width, bounds.height}, cells, .fill = fill};
    yard_terrain *tree = build(&work, yard_block_covering(yard_stack_cells(floors, bounds)));
    for (size_t i = 0; i < work.known_count; i++)
        yard_terrain_release(work.known[i].tree);
    return tree;
}

const uint8_t *yard_terrain_tile_at(const yard_terrain *terrain, yard_block block, yard_cell tile)
{
    while (terrain->halves[0]) {
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        terrain = terrain->halves[half];
    }
    return terrain->cells;
}

static bool make_draft(yard_terrain **terrain)
{
    yard_terrain *shared = *terrain;
    if (shared->node.is_draft)
        return true;
    yard_terrain *draft = new_draft(shared->halves[0] ? 0 : YARD_TILE_CELLS);
    if (!draft)
        return false;
    if (shared->halves[0]) {
        draft->halves[0] = yard_terrain_retain(shared->halves[0]);
        draft->halves[1] = yard_terrain_retain(shared->halves[1]);
    } else {
        memcpy(draft->cells, shared->cells, YARD_TILE_CELLS);
    }
    yard_terrain_release(shared);
    *terrain = draft;
    return true;
}

static size_t offset_in_tile(int32_t x, int32_t y)
{
    return (size_t)y % YARD_TILE * YARD_TILE + (size_t)x % YARD_TILE;
}

/* NULL if memory ran out. */
static uint8_t *draft_of_tile(yard_terrain_draft *draft, yard_cell tile)
{
    yard_drafted_tile *recent = &draft->recent[(
        unsigned)(tile.y % YARD_RECENT_SIDE * YARD_RECENT_SIDE + tile.x % YARD_RECENT_SIDE)];
    if (recent->cells && recent->tile.x == tile.x && recent->tile.y == tile.y)
        return recent->cells;
    yard_terrain **node = draft->root;
    for (yard_block block = draft->world; make_draft(node);) {
        if (!(*node)->halves[0]) {
            *recent = (yard_drafted_tile){tile, (*node)->cells};
            return recent->cells;
        }
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        node = &(*node)->halves[half];
    }
    return NULL;
}

bool yard_terrain_paint(yard_terrain_draft *draft, yard_rect area, uint8_t value)
{
    for (int32_t x = area.x, width; x < area.x + area.width; x += width) {
        width = yard_min(area.x + area.width - x, YARD_TILE - x % YARD_TILE);
        uint8_t *cells = draft_of_tile(draft, yard_tile_of((yard_cell){x, area.y}));
        if (!cells)
            return false;
        cells += offset_in_tile(x, area.y);
        if (width == YARD_TILE)
            memset(cells, value, (size_t)area.height * YARD_TILE);
        else
            for (int32_t row = 0; row < area.height; row++)
                memset(&cells[row * YARD_TILE], value, (size_t)width);
    }
    return true;
}

static bool has_values(const yard_terrain_draft *draft, yard_rect part, const uint8_t *values,
                       size_t stride)
{
    uint8_t cells[YARD_TILE_CELLS];
    yard_terrain_read(*draft->root, draft->world, part, cells);
    size_t width = (size_t)part.width;
    for (size_t row = 0; row < (size_t)part.height; row++)
        if (memcmp(&cells[row * width], &values[row * stride], width) != 0)
            return false;
    return true;
}

bool yard_terrain_write(yard_terrain_draft *draft, yard_rect area, const uint8_t *values,
                        size_t stride)
{
    for (yard_rect part = area; part.x < area.x + area.width; part.x += part.width) {
        part.width = yard_min(area.x + area.width - part.x, YARD_TILE - part.x % YARD_TILE);
        const uint8_t *first = values + (part.x - area.x);
        if (has_values(draft, part, first, stride))
            continue;
        uint8_t *cells = draft_of_tile(draft, yard_tile_of((yard_cell){part.x, part.y}));
        if (!cells)
            return false;
        for (int32_t row = 0; row < part.height; row++)
            memcpy(&cells[offset_in_tile(part.x, part.y + row)], &first[(size_t)row * stride],
                   (size_t)part.width);
    }
    return true;
}

void yard_terrain_read(const yard_terrain *terrain, yard_block block, yard_rect area,
                       uint8_t *cells)
{
    yard_rect part = yard_rect_overlap(area, yard_block_cells(block));
    if (yard_rect_empty(part))
        return;
    if (!yard_block_is_tile(block)) {
        yard_terrain_read(terrain->halves[0], yard_block_half(block, 0), area, cells);
        yard_terrain_read(terrain->halves[1], yard_block_half(block, 1), area, cells);
        return;
    }
    for (int32_t y = part.y; y < part.y + part.height; y++)
        memcpy(&cells[yard_rect_index(area, (yard_cell){part.x, y})],
               &terrain->cells[offset_in_tile(part.x, y)], (size_t)part.width);
}

bool yard_terrain_is_zero(const yard_terrain *terrain, yard_block block, yard_rect area)
{
    static const uint8_t zeros[YARD_TILE_CELLS];
    if (yard_rect_empty(yard_rect_overlap(area, yard_block_cells(block))))
        return true;
    if (yard_block_is_tile(block))
        return memcmp(terrain->cells, zeros, sizeof zeros) == 0;
    return yard_terrain_is_zero(terrain->halves[0], yard_block_half(block, 0), area) &&
           yard_terrain_is_zero(terrain->halves[1], yard_block_half(block, 1), area);
}

bool yard_terrain_compare(const yard_terrain *a, const yard_terrain *b, yard_block block,
                          yard_tile_list *different, size_t *unshared)
{
    if (a == b)
        return true;
    if (yard_block_is_tile(block)) {
        ++*unshared;
        return yard_hash_equal(yard_terrain_hash(a), yard_terrain_hash(b)) ||
               YARD_PUSH(*different, (yard_cell){block.x, block.y});
    }
    for (int half = 0; half < 2; half++)
        if (!yard_terrain_compare(a->halves[half], b->halves[half], yard_block_half(block, half),
                                  different, unshared))
            return false;
    return true;
}
