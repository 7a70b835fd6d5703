#include "maps/world/archive/archive.h"

#include <stdlib.h>

#include "maps/world/archive/features.h"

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

/* Writes the plan's lengths before the lists, and then sets the plan to what it found. */
static yard_status put_archive(yard_snapshot *const *snapshots, size_t count,
                               yard_archive_plan *plan, yard_sink sink)
{
    yard_writer out = {.sink = sink};
    yard_write_list_start(&out, plan->node_count);
    for (size_t i = 0; i < count; i++)
        put_node(&out, snapshots[i]->layers.terrain, true);
    plan->node_count = out.record_count;
    yard_write_number(&out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        yard_rect bounds = snapshots[i]->layers.bounds;
        const uint32_t sides[] = {(uint32_t)bounds.x, (uint32_t)bounds.y, (uint32_t)bounds.width,
                                  (uint32_t)bounds.height};
        yard_write_numbers(&out, sides, YARD_COUNT_OF(sides));
        yard_write_number(&out, put_node(&out, snapshots[i]->layers.terrain, true));
    }
    yard_features_write(&out, snapshots, count, plan->record_count);
    plan->record_count = out.record_count;
    plan->size = out.size;
    plan->is_extended = out.is_extended;
    yard_index_clear(&out.written, free);
    return out.out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}

yard_status yard_archive_measure(yard_snapshot *const *snapshots, size_t count,
                                 yard_archive_plan *plan)
{
    *plan = (yard_archive_plan){0};
    return put_archive(snapshots, count, plan, (yard_sink){0});
}

yard_status yard_archive_send(yard_snapshot *const *snapshots, size_t count, yard_archive_plan plan,
                              yard_sink sink)
{
    return put_archive(snapshots, count, &plan, sink);
}

yard_status yard_archive_write(yard_snapshot *const *snapshots, size_t count, yard_archive *archive)
{
    yard_archive_plan plan;
    yard_status status = yard_archive_measure(snapshots, count, &plan);
    return status == YARD_OK
               ? yard_archive_send(snapshots, count, plan, yard_sink_appending_to(archive))
               : status;
}

bool yard_archive_fits_format_1(const yard_snapshot *snapshot)
{
    bool is_plain =
        !yard_grid_is_hex(snapshot->layers.grid) && yard_frame_is_unit(snapshot->layers.frame);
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

typedef YARD_ARRAY(read_node) node_list;

static void take_node(yard_reader *in, node_list *nodes)
{
    read_node node = {0};
    if (yard_read_index(in, JOIN_NODE + 1) == TILE_NODE) {
        const uint8_t *cells = yard_read_bytes(in, YARD_TILE_CELLS);
        node.terrain = cells ? yard_terrain_tile(cells) : NULL;
    } else {
        node.halves[0] = yard_read_index(in, nodes->count);
        node.halves[1] = yard_read_index(in, nodes->count);
        if (in->status != YARD_OK || !nodes->items)
            return;
        const read_node *first = &nodes->items[node.halves[0]];
        const read_node *second = &nodes->items[node.halves[1]];
        node.levels = 1 + yard_max(first->levels, second->levels);
        if (yard_read_require(in, node.levels < YARD_MAX_LEVELS))
            node.terrain = yard_terrain_join(yard_terrain_retain(first->terrain),
                                             yard_terrain_retain(second->terrain));
    }
    if (!yard_read_got_memory(in, node.terrain && YARD_PUSH(*nodes, node)))
        yard_terrain_release(node.terrain);
}

static bool is_blocked_outside(const uint8_t *cells, yard_cell size)
{
    for (int i = 0; i < YARD_TILE_CELLS; i++)
        if (cells[i] && (i % YARD_TILE >= size.x || i / YARD_TILE >= size.y))
            return false;
    return true;
}

/* Whether a tree has the shape of a world, or of a part of one, that is `size` cells large. */
static bool fits(read_node *nodes, uint32_t index, yard_cell size)
{
    read_node *node = &nodes[index];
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
        if (!fits(nodes, node->halves[half], (yard_cell){part.width, part.height}))
            return false;
    }
    node->fitted = size;
    return true;
}

static void take_world(yard_reader *in, const node_list *nodes, yard_layers *world)
{
    int32_t sides[4];
    for (size_t side = 0; side < YARD_COUNT_OF(sides); side++)
        sides[side] = (int32_t)yard_read_number(in);
    world->bounds = (yard_rect){sides[0], sides[1], sides[2], sides[3]};
    world->frame = YARD_UNIT_FRAME;
    uint32_t root = yard_read_index(in, nodes->count);
    if (yard_read_require(in, yard_snapshot_check_bounds(world->bounds, 1) == YARD_OK) &&
        yard_read_require(in, fits(nodes->items, root, (yard_cell){sides[2], sides[3]}))) {
        world->floors = yard_floors_of(world->bounds, 1);
        world->terrain = yard_terrain_retain(nodes->items[root].terrain);
    }
}

yard_status yard_archive_read(const uint8_t *bytes, size_t size, yard_snapshot **snapshots,
                              size_t count)
{
    yard_layers *worlds = calloc(count + 1, sizeof *worlds);
    if (!worlds)
        return YARD_ERR_NOMEM;
    yard_reader in = {bytes, size, YARD_OK};
    node_list nodes = {0};
    for (uint32_t left = yard_read_number(&in); in.status == YARD_OK && left > 0; left--)
        take_node(&in, &nodes);
    yard_read_require(&in, yard_read_number(&in) == count);
    for (size_t i = 0; i < count; i++)
        take_world(&in, &nodes, &worlds[i]);
    if (in.left > 0) /* format 1 ends here */
        yard_features_read(&in, worlds, count);
    yard_read_require(&in, in.left == 0);
    for (size_t i = 0; i < count; i++)
        yard_read_got_memory(&in, yard_snapshot_wrap(worlds[i], &snapshots[i]) == YARD_OK);
    for (size_t i = 0; in.status != YARD_OK && i < count; i++) {
        yard_snapshot_release(snapshots[i]);
        snapshots[i] = NULL;
    }
    for (size_t i = 0; i < nodes.count; i++)
        yard_terrain_release(nodes.items[i].terrain);
    free(nodes.items);
    free(worlds);
    return in.status;
}
