#include "maps/world/archive/archive.h"

#include <stdlib.h>

#include "maps/world/archive/features.h"

enum { TILE_NODE, JOIN_NODE };

/* Writes a node after its halves unless it is there already, and returns its index. */
static uint32_t put_node(yard_writer *out, const yard_terrain *node)
{
    uint32_t index;
    if (yard_write_has_record(out, node->hash, &index))
        return index;
    if (node->halves[0]) {
        uint32_t first = put_node(out, node->halves[0]);
        uint32_t second = put_node(out, node->halves[1]);
        yard_write_number(out, JOIN_NODE);
        yard_write_number(out, first);
        yard_write_number(out, second);
    } else {
        yard_write_number(out, TILE_NODE);
        yard_write_bytes(out, node->cells, YARD_TILE_CELLS);
    }
    return yard_write_end_record(out, node->hash);
}

yard_status yard_archive_write(yard_snapshot *const *snapshots, size_t count, yard_archive *archive)
{
    yard_writer out = {.archive = archive};
    yard_write_list_start(&out);
    for (size_t i = 0; i < count; i++)
        put_node(&out, snapshots[i]->layers.terrain);
    yard_write_list_end(&out);
    yard_write_number(&out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        yard_rect bounds = snapshots[i]->layers.bounds;
        const int32_t sides[] = {bounds.x, bounds.y, bounds.width, bounds.height};
        for (size_t side = 0; side < YARD_COUNT_OF(sides); side++)
            yard_write_number(&out, (uint32_t)sides[side]);
        yard_write_number(&out, put_node(&out, snapshots[i]->layers.terrain));
    }
    yard_features_write(&out, snapshots, count);
    yard_index_clear(&out.written, free);
    return out.out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}

bool yard_archive_fits_format_1(const yard_snapshot *snapshot)
{
    bool is_plain = !yard_grid_is_hex(snapshot->layers.grid);
    for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
        is_plain &= !snapshot->layers.features[kind];
    return is_plain;
}

typedef struct {
    yard_terrain *terrain;
    uint32_t halves[2];
    int levels;       /* below it */
    yard_cell fitted; /* the last size, in cells, that it was found to fit */
} read_node;

typedef struct {
    yard_reader bytes;
    YARD_ARRAY(read_node) nodes;
} reader;

static bool take_index(reader *in, uint32_t *index)
{
    return yard_read_index(&in->bytes, in->nodes.count, index);
}

static yard_status take_node(reader *in)
{
    read_node node = {0};
    uint32_t kind;
    if (!yard_read_number(&in->bytes, &kind))
        return YARD_ERR_INVALID;
    const uint8_t *cells = kind == TILE_NODE ? yard_read_bytes(&in->bytes, YARD_TILE_CELLS) : NULL;
    if (cells) {
        node.terrain = yard_terrain_tile(cells);
    } else if (kind == JOIN_NODE && take_index(in, &node.halves[0]) &&
               take_index(in, &node.halves[1])) {
        const read_node *first = &in->nodes.items[node.halves[0]];
        const read_node *second = &in->nodes.items[node.halves[1]];
        node.levels = 1 + yard_max(first->levels, second->levels);
        if (node.levels >= YARD_MAX_LEVELS)
            return YARD_ERR_INVALID;
        node.terrain = yard_terrain_join(yard_terrain_retain(first->terrain),
                                         yard_terrain_retain(second->terrain));
    } else {
        return YARD_ERR_INVALID;
    }
    if (node.terrain && YARD_PUSH(in->nodes, node))
        return YARD_OK;
    yard_terrain_release(node.terrain);
    return YARD_ERR_NOMEM;
}

static bool is_blocked_outside(const uint8_t *cells, yard_cell size)
{
    for (int i = 0; i < YARD_TILE_CELLS; i++)
        if (cells[i] && (i % YARD_TILE >= size.x || i / YARD_TILE >= size.y))
            return false;
    return true;
}

/* Whether a tree has the shape of a world, or of a part of one, that is `size` cells large. */
static bool fits(reader *in, uint32_t index, yard_cell size)
{
    read_node *node = &in->nodes.items[index];
    if (yard_cell_equal(node->fitted, size))
        return true;
    yard_rect area = {0, 0, size.x, size.y};
    yard_block block = yard_block_covering(area);
    if (yard_block_is_tile(block) != (node->levels == 0))
        return false;
    if (node->levels == 0 && !is_blocked_outside(node->terrain->cells, size))
        return false;
    for (int half = 0; node->levels > 0 && half < 2; half++) {
        yard_rect part = yard_rect_overlap(yard_block_cells(yard_block_half(block, half)), area);
        if (!fits(in, node->halves[half], (yard_cell){part.width, part.height}))
            return false;
    }
    node->fitted = size;
    return true;
}

static yard_status take_world(reader *in, yard_layers *world)
{
    uint32_t sides[4];
    uint32_t root;
    for (size_t side = 0; side < YARD_COUNT_OF(sides); side++)
        if (!yard_read_number(&in->bytes, &sides[side]))
            return YARD_ERR_INVALID;
    yard_rect bounds = {(int32_t)sides[0], (int32_t)sides[1], (int32_t)sides[2], (int32_t)sides[3]};
    if (!take_index(in, &root) || yard_snapshot_check_bounds(bounds) != YARD_OK ||
        !fits(in, root, (yard_cell){bounds.width, bounds.height}))
        return YARD_ERR_INVALID;
    *world = (yard_layers){.bounds = bounds,
                           .terrain = yard_terrain_retain(in->nodes.items[root].terrain)};
    return YARD_OK;
}

static yard_status take_all(reader *in, yard_layers *worlds, size_t count)
{
    uint32_t number = 0;
    yard_status status = yard_read_number(&in->bytes, &number) ? YARD_OK : YARD_ERR_INVALID;
    while (status == YARD_OK && in->nodes.count < number)
        status = take_node(in);
    if (status == YARD_OK && (!yard_read_number(&in->bytes, &number) || number != count))
        status = YARD_ERR_INVALID;
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        status = take_world(in, &worlds[i]);
    if (status == YARD_OK && in->bytes.left > 0) /* format 1 ends here */
        status = yard_features_read(&in->bytes, worlds, count);
    return status == YARD_OK && in->bytes.left > 0 ? YARD_ERR_INVALID : status;
}

yard_status yard_archive_read(const uint8_t *bytes, size_t size, yard_snapshot **snapshots,
                              size_t count)
{
    reader in = {.bytes = {bytes, size}};
    yard_layers *worlds = calloc(count + 1, sizeof *worlds);
    yard_status status = worlds ? take_all(&in, worlds, count) : YARD_ERR_NOMEM;
    for (size_t i = 0; i < count; i++) {
        snapshots[i] = NULL;
        if (status == YARD_OK)
            status = yard_snapshot_wrap(worlds[i], &snapshots[i]);
        else if (worlds)
            yard_layers_release(&worlds[i]);
    }
    free(worlds);
    for (size_t i = 0; status != YARD_OK && i < count; i++) {
        yard_snapshot_release(snapshots[i]);
        snapshots[i] = NULL;
    }
    for (size_t i = 0; i < in.nodes.count; i++)
        yard_terrain_release(in.nodes.items[i].terrain);
    free(in.nodes.items);
    return status;
}
