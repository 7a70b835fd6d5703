#include "maps/world/archive.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "maps/base/index.h"
#include "maps/world/snapshot_internal.h"

enum { TILE_NODE, JOIN_NODE };

typedef struct {
    yard_index_entry entry;
    uint32_t number;
} written_node;

typedef struct {
    yard_archive *archive;
    yard_index written;
    bool out_of_memory;
} writer;

static void put_bytes(writer *out, const void *bytes, size_t size)
{
    if (!YARD_RESERVE(*out->archive, out->archive->count + size)) {
        out->out_of_memory = true;
        return;
    }
    memcpy(out->archive->items + out->archive->count, bytes, size);
    out->archive->count += size;
}

static void put_number(writer *out, uint32_t number)
{
    number = htole32(number);
    put_bytes(out, &number, sizeof number);
}

/* Writes a node after its halves unless it is there already, and returns its index. */
static uint32_t put_node(writer *out, const yard_terrain *node)
{
    written_node *record = yard_index_find(&out->written, node->hash);
    if (record || out->out_of_memory)
        return record ? record->number : 0;
    if (node->halves[0]) {
        uint32_t first = put_node(out, node->halves[0]);
        uint32_t second = put_node(out, node->halves[1]);
        put_number(out, JOIN_NODE);
        put_number(out, first);
        put_number(out, second);
    } else {
        put_number(out, TILE_NODE);
        put_bytes(out, node->cells, YARD_TILE_CELLS);
    }
    record = malloc(sizeof *record);
    if (!record) {
        out->out_of_memory = true;
        return 0;
    }
    *record = (written_node){.entry.key = node->hash, .number = (uint32_t)out->written.count};
    yard_index_add(&out->written, &record->entry);
    return (uint32_t)out->written.count - 1;
}

yard_status yard_archive_write(yard_snapshot *const *snapshots, size_t count, yard_archive *archive)
{
    writer out = {.archive = archive};
    size_t start = archive->count;
    put_number(&out, 0); /* filled in below */
    for (size_t i = 0; i < count; i++)
        put_node(&out, snapshots[i]->terrain);
    put_number(&out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        yard_rect bounds = snapshots[i]->bounds;
        const int32_t sides[] = {bounds.x, bounds.y, bounds.width, bounds.height};
        for (size_t side = 0; side < YARD_COUNT_OF(sides); side++)
            put_number(&out, (uint32_t)sides[side]);
        put_number(&out, put_node(&out, snapshots[i]->terrain));
    }
    uint32_t node_count = htole32((uint32_t)out.written.count);
    if (!out.out_of_memory)
        memcpy(archive->items + start, &node_count, sizeof node_count);
    yard_index_clear(&out.written, free);
    return out.out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}

typedef struct {
    yard_terrain *terrain;
    uint32_t halves[2];
    int levels;       /* below it */
    yard_cell fitted; /* the last size, in cells, that it was found to fit */
} read_node;

typedef struct {
    const uint8_t *at;
    size_t left;
    YARD_ARRAY(read_node) nodes;
} reader;

static const uint8_t *take_bytes(reader *in, size_t size)
{
    if (in->left < size)
        return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

static bool take_number(reader *in, uint32_t *number)
{
    const uint8_t *bytes = take_bytes(in, sizeof *number);
    if (!bytes)
        return false;
    memcpy(number, bytes, sizeof *number);
    *number = le32toh(*number);
    return true;
}

static bool take_index(reader *in, uint32_t *index)
{
    return take_number(in, index) && *index < in->nodes.count;
}

static yard_status take_node(reader *in)
{
    read_node node = {0};
    uint32_t kind;
    if (!take_number(in, &kind))
        return YARD_ERR_INVALID;
    const uint8_t *cells = kind == TILE_NODE ? take_bytes(in, YARD_TILE_CELLS) : NULL;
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

static yard_status take_snapshot(reader *in, yard_snapshot **snapshot)
{
    uint32_t sides[4];
    uint32_t root;
    for (size_t side = 0; side < YARD_COUNT_OF(sides); side++)
        if (!take_number(in, &sides[side]))
            return YARD_ERR_INVALID;
    yard_rect bounds = {(int32_t)sides[0], (int32_t)sides[1], (int32_t)sides[2], (int32_t)sides[3]};
    if (!take_index(in, &root) || yard_snapshot_check_bounds(bounds) != YARD_OK ||
        !fits(in, root, (yard_cell){bounds.width, bounds.height}))
        return YARD_ERR_INVALID;
    return yard_snapshot_wrap(bounds, yard_terrain_retain(in->nodes.items[root].terrain), snapshot);
}

static yard_status take_all(reader *in, yard_snapshot **snapshots, size_t count)
{
    uint32_t number = 0;
    yard_status status = take_number(in, &number) ? YARD_OK : YARD_ERR_INVALID;
    while (status == YARD_OK && in->nodes.count < number)
        status = take_node(in);
    if (status == YARD_OK && (!take_number(in, &number) || number != count))
        status = YARD_ERR_INVALID;
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        status = take_snapshot(in, &snapshots[i]);
    return status == YARD_OK && in->left > 0 ? YARD_ERR_INVALID : status;
}

yard_status yard_archive_read(const uint8_t *bytes, size_t size, yard_snapshot **snapshots,
                              size_t count)
{
    for (size_t i = 0; i < count; i++)
        snapshots[i] = NULL;
    reader in = {.at = bytes, .left = size};
    yard_status status = take_all(&in, snapshots, count);
    for (size_t i = 0; status != YARD_OK && i < count; i++) {
        yard_snapshot_release(snapshots[i]);
        snapshots[i] = NULL;
    }
    for (size_t i = 0; i < in.nodes.count; i++)
        yard_terrain_release(in.nodes.items[i].terrain);
    free(in.nodes.items);
    return status;
}
