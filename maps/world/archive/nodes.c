#include "maps/world/archive/nodes.h"

#include <stdlib.h>

#include "maps/world/heights.h"

enum { TILE_NODE, JOIN_NODE };

/* Writes a node after its halves unless it is there already, and returns its index. Most nodes of
 * edited worlds have one reference, so are met once and need not be remembered. Other threads can
 * only add to the references that these snapshots hold. */
static uint32_t put_node(yard_writer *out, const yard_terrain *node, bool is_root)
{
    bool may_recur = is_root || atomic_load(&node->node.references) > 1;
    uint32_t place = may_recur ? yard_write_find_record(out, yard_terrain_hash(node)) : 0;
    if (place)
        return place - 1;
    if (node->halves[0]) {
        uint32_t first = put_node(out, node->halves[0], false);
        uint32_t second = put_node(out, node->halves[1], false);
        yard_write_numbers(out, (uint32_t[]){JOIN_NODE, first, second}, 3);
    } else {
        yard_write_number(out, TILE_NODE);
        yard_write_bytes(out, node->cells, YARD_TILE_CELLS);
    }
    place = may_recur ? yard_write_end_record(out, yard_terrain_hash(node))
                      : yard_write_end_unshared_record(out);
    return place - 1;
}

uint32_t yard_nodes_write(yard_writer *out, const yard_terrain *root)
{
    return put_node(out, root, true);
}

/* Forks share most of their nodes, so each remembers what it was last found to fit. */
typedef struct yard_read_node {
    yard_terrain *terrain;
    uint32_t halves[2];
    int levels; /* below it */
    bool is_zero, has_heights;
    yard_cell fitted; /* a size in cells */
    struct {
        yard_block block;
        int32_t floor_height;
    } fitted_gaps;
} read_node;

static const uint8_t zeros[YARD_TILE_CELLS];

static void take_node(yard_reader *in, yard_read_nodes *nodes)
{
    read_node node = {0};
    if (yard_read_index(in, JOIN_NODE + 1) == TILE_NODE) {
        const uint8_t *cells = yard_read_bytes(in, YARD_TILE_CELLS);
        node.terrain = cells ? yard_terrain_tile(cells) : NULL;
        node.is_zero = cells && memcmp(cells, zeros, sizeof zeros) == 0;
    } else {
        node.halves[0] = yard_read_index(in, nodes->count);
        node.halves[1] = yard_read_index(in, nodes->count);
        if (in->status != YARD_OK || !nodes->items)
            return;
        const read_node *first = &nodes->items[node.halves[0]];
        const read_node *second = &nodes->items[node.halves[1]];
        node.levels = 1 + yard_max(first->levels, second->levels);
        node.is_zero = first->is_zero && second->is_zero;
        if (yard_read_require(in, node.levels < YARD_MAX_STACK_LEVELS))
            node.terrain = yard_terrain_join(yard_terrain_retain(first->terrain),
                                             yard_terrain_retain(second->terrain));
    }
    if (!yard_read_got_memory(in, node.terrain && YARD_PUSH(*nodes, node)))
        yard_terrain_release(node.terrain);
}

void yard_nodes_read(yard_reader *in, yard_read_nodes *nodes)
{
    for (uint32_t left = yard_read_number(in); in->status == YARD_OK && left > 0; left--)
        take_node(in, nodes);
}

void yard_nodes_release(yard_read_nodes *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        yard_terrain_release(nodes->items[i].terrain);
    free(nodes->items);
}

static bool is_zero_outside(const read_node *tile, yard_cell size)
{
    if (tile->is_zero || yard_cell_equal(size, (yard_cell){YARD_TILE, YARD_TILE}))
        return true;
    for (int32_t y = 0; y < YARD_TILE; y++) {
        const int32_t inside = y < size.y ? size.x : 0;
        if (memcmp(&tile->terrain->cells[y * YARD_TILE + inside], zeros,
                   (size_t)(YARD_TILE - inside)) != 0)
            return false;
    }
    return true;
}

/* Whether a tree has the shape of a stack, or of a part of one, that is `size` cells large. */
static bool fits(read_node *nodes, uint32_t index, yard_cell size)
{
    read_node *node = &nodes[index];
    if (yard_cell_equal(node->fitted, size))
        return true;
    yard_rect area = {0, 0, size.x, size.y};
    yard_block block = yard_block_covering(area);
    if (yard_block_is_tile(block) != (node->levels == 0))
        return false;
    if (node->levels == 0 && !is_zero_outside(node, size))
        return false;
    for (int half = 0; node->levels > 0 && half < 2; half++) {
        yard_rect part = yard_rect_overlap(yard_block_cells(yard_block_half(block, half)), area);
        if (!fits(nodes, node->halves[half], (yard_cell){part.width, part.height}))
            return false;
    }
    node->fitted = size;
    return true;
}

/* Whether a tree that has the block's shape is 0 in the rows between floors of this height. */
static bool fits_gaps(read_node *nodes, uint32_t index, yard_block block, yard_floors floors,
                      int32_t height)
{
    read_node *node = &nodes[index];
    const int32_t rows_left = height - block.y * YARD_TILE % floors.pitch;
    if (node->is_zero || block.height * YARD_TILE <= rows_left ||
        (node->fitted_gaps.floor_height == height &&
         memcmp(&node->fitted_gaps.block, &block, sizeof block) == 0))
        return true;
    if (node->levels == 0)
        return is_zero_outside(node, (yard_cell){YARD_TILE, rows_left});
    for (int half = 0; half < 2; half++)
        if (!fits_gaps(nodes, node->halves[half], yard_block_half(block, half), floors, height))
            return false;
    node->fitted_gaps.block = block;
    node->fitted_gaps.floor_height = height;
    return true;
}

yard_terrain *yard_nodes_take_terrain(yard_reader *in, const yard_read_nodes *nodes, uint32_t root,
                                      yard_floors floors, yard_rect bounds)
{
    const yard_rect stack = yard_stack_cells(floors, bounds);
    const bool ok =
        in->status == YARD_OK && fits(nodes->items, root, (yard_cell){stack.width, stack.height}) &&
        (floors.count == 1 ||
         fits_gaps(nodes->items, root, yard_block_covering(stack), floors, bounds.height));
    return yard_read_require(in, ok) ? yard_terrain_retain(nodes->items[root].terrain) : NULL;
}

static bool has_heights(read_node *nodes, uint32_t index)
{
    read_node *node = &nodes[index];
    if (!node->has_heights)
        node->has_heights = node->levels == 0 ? yard_heights_are_valid(node->terrain->cells)
                                              : has_heights(nodes, node->halves[0]) &&
                                                    has_heights(nodes, node->halves[1]);
    return node->has_heights;
}

yard_terrain *yard_nodes_take_heights(yard_reader *in, const yard_read_nodes *nodes, uint32_t root,
                                      yard_floors floors, yard_rect bounds)
{
    yard_read_require(in, in->status == YARD_OK && has_heights(nodes->items, root));
    return yard_nodes_take_terrain(in, nodes, root, floors, yard_height_bytes(bounds));
}
