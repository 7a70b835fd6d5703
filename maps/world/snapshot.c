#include "maps/world/snapshot.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "maps/world/snapshot_internal.h"

yard_status yard_snapshot_check_bounds(yard_rect bounds)
{
    if (bounds.width < 1 || bounds.height < 1 || llabs(bounds.x) > YARD_MAX_COORDINATE ||
        llabs(bounds.y) > YARD_MAX_COORDINATE)
        return YARD_ERR_INVALID;
    return yard_max(bounds.width, bounds.height) > YARD_MAX_SIDE ? YARD_ERR_TOO_LARGE : YARD_OK;
}

yard_layers yard_layers_retain(const yard_layers *layers)
{
    yard_terrain_retain(layers->terrain);
    yard_overlay_retain(layers->overlay);
    for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
        yard_name_map_retain(layers->features[kind]);
    return *layers;
}

void yard_layers_release(const yard_layers *layers)
{
    yard_terrain_release(layers->terrain);
    yard_overlay_release(layers->overlay);
    for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
        yard_name_map_release(layers->features[kind]);
}

static yard_hash content_of(const yard_layers *layers)
{
    yard_hash terrain = yard_terrain_hash(layers->terrain);
    yard_hash overlay = yard_overlay_hash(layers->overlay);
    yard_hash links = yard_name_map_hash(layers->features[YARD_LINK]);
    const uint64_t parts[] = {terrain.low, terrain.high, overlay.low,  overlay.high,
                              links.low,   links.high,   layers->grid, 0};
    yard_rect bounds = layers->bounds;
    const int32_t sides[] = {bounds.x, bounds.y, bounds.width, bounds.height};
    return yard_hash_extend(yard_hash_of(parts, sizeof parts), sides, sizeof sides);
}

yard_status yard_snapshot_wrap(yard_layers layers, yard_snapshot **out)
{
    yard_snapshot *snapshot = *out = layers.terrain ? calloc(1, sizeof *snapshot) : NULL;
    if (!snapshot) {
        yard_layers_release(&layers);
        return YARD_ERR_NOMEM;
    }
    atomic_init(&snapshot->references, 1);
    snapshot->layers = layers;
    snapshot->origin = snapshot->content = content_of(&layers);
    snapshot->added_bytes = sizeof *snapshot;
    /* Addresses come round again, but not at the same moment. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t unique[] = {(uintptr_t)snapshot, (uint64_t)now.tv_sec, (uint64_t)now.tv_nsec};
    snapshot->line = yard_hash_of(unique, sizeof unique).low;
    return YARD_OK;
}

yard_status yard_snapshot_create(yard_rect bounds, yard_grid grid, const uint8_t *terrain,
                                 uint8_t fill, yard_snapshot **out)
{
    *out = NULL;
    yard_status status = yard_snapshot_check_bounds(bounds);
    if (status != YARD_OK)
        return status;
    yard_cell size = {bounds.width, bounds.height};
    yard_terrain *tree = yard_terrain_build(yard_block_covering(bounds), size, terrain, fill);
    status = yard_snapshot_wrap((yard_layers){bounds, grid, YARD_UNIT_FRAME, .terrain = tree}, out);
    if (status == YARD_OK && terrain)
        (*out)->added_bytes += (size_t)size.x * (size_t)size.y;
    return status;
}

void yard_snapshot_set_frame(yard_snapshot *created, yard_frame frame)
{
    /* Adding 0 turns -0 into 0, so that equal frames have equal hashes. */
    frame.offset = (yard_point){frame.offset.x + 0.0, frame.offset.y + 0.0};
    created->layers.frame = frame;
}

yard_status yard_snapshot_fork(const yard_snapshot *from, yard_snapshot **out)
{
    yard_status status = yard_snapshot_wrap(yard_layers_retain(&from->layers), out);
    if (status == YARD_OK)
        (*out)->parent_line = from->line;
    return status;
}

yard_snapshot *yard_snapshot_retain(yard_snapshot *snapshot)
{
    atomic_fetch_add_explicit(&snapshot->references, 1, memory_order_relaxed);
    return snapshot;
}

void yard_snapshot_release(yard_snapshot *snapshot)
{
    if (!snapshot || atomic_fetch_sub_explicit(&snapshot->references, 1, memory_order_acq_rel) != 1)
        return;
    yard_layers_release(&snapshot->layers);
    free(snapshot);
}

yard_rect yard_snapshot_bounds(const yard_snapshot *snapshot)
{
    return snapshot->layers.bounds;
}

yard_grid yard_snapshot_grid(const yard_snapshot *snapshot)
{
    return snapshot->layers.grid;
}

yard_frame yard_snapshot_frame(const yard_snapshot *snapshot)
{
    return snapshot->layers.frame;
}

const yard_feature *yard_snapshot_profile(const yard_snapshot *snapshot, const char *name)
{
    const yard_feature *found = yard_name_map_find(snapshot->layers.features[YARD_PROFILE], name);
    return !found && strcmp(name, yard_default_profile.name) == 0 ? &yard_default_profile : found;
}

const yard_feature *yard_snapshot_area(const yard_snapshot *snapshot, const char *name)
{
    return yard_name_map_find(snapshot->layers.features[YARD_AREA], name);
}

bool yard_snapshot_each(const yard_snapshot *snapshot, yard_feature_kind kind,
                        bool (*visit)(void *context, const yard_feature *feature), void *context)
{
    return yard_name_map_each(snapshot->layers.features[kind], visit, context);
}

yard_hash yard_snapshot_hash_in_cells(const yard_snapshot *snapshot)
{
    yard_hash hash = snapshot->content;
    for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
        hash = yard_hash_join(hash, yard_name_map_hash(snapshot->layers.features[kind]));
    return hash;
}

yard_hash yard_snapshot_hash(const yard_snapshot *snapshot)
{
    yard_hash hash = yard_snapshot_hash_in_cells(snapshot);
    yard_frame frame = snapshot->layers.frame;
    const double numbers[] = {frame.cell_size, frame.offset.x, frame.offset.y};
    return yard_frame_is_unit(frame) ? hash : yard_hash_extend(hash, numbers, sizeof numbers);
}

size_t yard_snapshot_added_bytes(const yard_snapshot *snapshot)
{
    return snapshot->added_bytes;
}

void yard_snapshot_read(const yard_snapshot *snapshot, yard_rect area, uint8_t *terrain)
{
    memset(terrain, 0, yard_rect_area(area));
    area.x -= snapshot->layers.bounds.x;
    area.y -= snapshot->layers.bounds.y;
    yard_terrain_read(snapshot->layers.terrain, yard_block_covering(snapshot->layers.bounds), area,
                      terrain);
}
