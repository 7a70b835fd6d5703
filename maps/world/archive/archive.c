#include "maps/world/archive/archive.h"

#include <stdlib.h>

#include "maps/world/archive/features.h"
#include "maps/world/archive/nodes.h"

enum { IS_NOT_FLAT = 1 << 16 };

bool yard_archive_is_flat(const yard_snapshot *snapshot)
{
    return snapshot->layers.floors.count == 1 && !snapshot->layers.up;
}

static void put_world(yard_writer *out, const yard_snapshot *snapshot)
{
    const yard_layers *world = &snapshot->layers;
    const yard_rect bounds = world->bounds;
    const bool is_flat = yard_archive_is_flat(snapshot);
    const uint32_t sides[] = {(uint32_t)bounds.x, (uint32_t)bounds.y,
                              (uint32_t)bounds.width + (is_flat ? 0 : IS_NOT_FLAT),
                              (uint32_t)bounds.height};
    yard_write_numbers(out, sides, YARD_COUNT_OF(sides));
    yard_write_number(out, yard_nodes_write(out, world->terrain));
    if (is_flat)
        return;
    out->is_extended = true;
    yard_write_number(out, (uint32_t)world->floors.count);
    yard_write_number(out, world->up);
    if (world->up)
        yard_write_number(out, yard_nodes_write(out, world->heights));
}

/* Writes the plan's lengths before the lists, and then sets the plan to what it found. */
static yard_status put_archive(yard_snapshot *const *snapshots, size_t count,
                               yard_archive_plan *plan, yard_sink sink)
{
    yard_writer out = {.sink = sink};
    yard_write_list_start(&out, plan->node_count);
    for (size_t i = 0; i < count; i++) {
        yard_nodes_write(&out, snapshots[i]->layers.terrain);
        if (snapshots[i]->layers.up)
            yard_nodes_write(&out, snapshots[i]->layers.heights);
    }
    plan->node_count = out.record_count;
    yard_write_number(&out, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        put_world(&out, snapshots[i]);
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
    bool is_plain = yard_archive_is_flat(snapshot) && !yard_grid_is_hex(snapshot->layers.grid) &&
                    yard_frame_is_unit(snapshot->layers.frame);
    for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
        is_plain &= !snapshot->layers.features[kind];
    return is_plain;
}

static void take_world(yard_reader *in, const yard_read_nodes *nodes, yard_layers *world)
{
    int32_t sides[4];
    for (size_t side = 0; side < YARD_COUNT_OF(sides); side++)
        sides[side] = (int32_t)yard_read_number(in);
    const bool is_flat = sides[2] < IS_NOT_FLAT;
    world->bounds =
        (yard_rect){sides[0], sides[1], sides[2] - (is_flat ? 0 : IS_NOT_FLAT), sides[3]};
    world->frame = YARD_UNIT_FRAME;
    const uint32_t root = yard_read_index(in, nodes->count);
    const int32_t floors = is_flat ? 1 : (int32_t)yard_read_index(in, YARD_MAX_FLOORS + 1);
    world->up = is_flat ? YARD_NO_HEIGHTS : yard_read_index(in, YARD_UP_Z + 1);
    const uint32_t heights = world->up ? yard_read_index(in, nodes->count) : 0;
    if (!yard_read_require(in, yard_snapshot_check_bounds(world->bounds, floors) == YARD_OK))
        return;
    world->floors = yard_floors_of(world->bounds, floors);
    world->terrain = yard_nodes_take_terrain(in, nodes, root, world->floors, world->bounds);
    if (world->up)
        world->heights = yard_nodes_take_heights(in, nodes, heights, world->floors, world->bounds);
}

yard_status yard_archive_read(const uint8_t *bytes, size_t size, yard_snapshot **snapshots,
                              size_t count)
{
    yard_layers *worlds = calloc(count + 1, sizeof *worlds);
    if (!worlds)
        return YARD_ERR_NOMEM;
    yard_reader in = {bytes, size, YARD_OK};
    yard_read_nodes nodes = {0};
    yard_nodes_read(&in, &nodes);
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
    yard_nodes_release(&nodes);
    free(worlds);
    return in.status;
}
