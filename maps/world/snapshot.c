#include "maps/world/snapshot_internal.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "maps/world/shape.h"

/* A copied tile comes with copies of the nodes above it. */
enum { BYTES_PER_COPIED_TILE = YARD_TILE_CELLS + 512 };

typedef struct {
    yard_rect bounds;
    yard_terrain *draft;
    uint8_t terrain;
} painter;

yard_status yard_snapshot_check_bounds(yard_rect bounds)
{
    if (bounds.width < 1 || bounds.height < 1 || llabs(bounds.x) > YARD_MAX_COORDINATE ||
        llabs(bounds.y) > YARD_MAX_COORDINATE)
        return YARD_ERR_INVALID;
    return yard_max(bounds.width, bounds.height) > YARD_MAX_SIDE ? YARD_ERR_TOO_LARGE : YARD_OK;
}

yard_status yard_snapshot_wrap(yard_rect bounds, yard_terrain *terrain, yard_snapshot **out)
{
    yard_snapshot *snapshot = *out = terrain ? calloc(1, sizeof *snapshot) : NULL;
    if (!snapshot) {
        yard_terrain_release(terrain);
        return YARD_ERR_NOMEM;
    }
    atomic_init(&snapshot->references, 1);
    snapshot->bounds = bounds;
    snapshot->terrain = terrain;
    snapshot->content = yard_hash_extend(terrain->hash, &bounds, sizeof bounds);
    snapshot->added_bytes = sizeof *snapshot;
    /* Addresses come round again, but not at the same moment. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t unique[] = {(uintptr_t)snapshot, (uint64_t)now.tv_sec, (uint64_t)now.tv_nsec};
    snapshot->line = yard_hash_of(unique, sizeof unique).low;
    return YARD_OK;
}

yard_status yard_snapshot_create(yard_rect bounds, const uint8_t *terrain, uint8_t fill,
                                 yard_snapshot **out)
{
    *out = NULL;
    yard_status status = yard_snapshot_check_bounds(bounds);
    if (status != YARD_OK)
        return status;
    yard_cell size = {bounds.width, bounds.height};
    status = yard_snapshot_wrap(
        bounds, yard_terrain_build(yard_block_covering(bounds), size, terrain, fill), out);
    if (status == YARD_OK && terrain)
        (*out)->added_bytes += (size_t)size.x * (size_t)size.y;
    return status;
}

yard_status yard_snapshot_fork(const yard_snapshot *from, yard_snapshot **out)
{
    yard_status status = yard_snapshot_wrap(from->bounds, yard_terrain_retain(from->terrain), out);
    if (status == YARD_OK)
        (*out)->parent_line = from->line;
    return status;
}

static yard_status check_changes(yard_rect bounds, const yard_change *changes, size_t count)
{
    uint64_t work = 0;
    for (size_t i = 0; i < count; i++) {
        if (!yard_shape_valid(&changes[i].shape))
            return YARD_ERR_INVALID;
        work += yard_shape_work(&changes[i].shape, bounds);
    }
    return work > YARD_MAX_EDIT_WORK ? YARD_ERR_TOO_LARGE : YARD_OK;
}

static bool paint(void *context, yard_rect cells)
{
    painter *brush = context;
    cells.x -= brush->bounds.x;
    cells.y -= brush->bounds.y;
    return yard_terrain_paint(&brush->draft, yard_block_covering(brush->bounds), cells,
                              brush->terrain);
}

yard_status yard_snapshot_edit(const yard_snapshot *from, const yard_change *changes, size_t count,
                               yard_snapshot **out)
{
    *out = NULL;
    yard_status status = check_changes(from->bounds, changes, count);
    if (status != YARD_OK)
        return status;
    painter brush = {.bounds = from->bounds, .draft = yard_terrain_retain(from->terrain)};
    for (size_t i = 0; i < count; i++) {
        brush.terrain = changes[i].terrain;
        if (!yard_shape_draw(&changes[i].shape, from->bounds, paint, &brush)) {
            yard_terrain_release(brush.draft);
            return YARD_ERR_NOMEM;
        }
    }
    size_t copied_tiles = yard_terrain_seal(brush.draft);
    status = yard_snapshot_wrap(from->bounds, brush.draft, out);
    if (status == YARD_OK) {
        (*out)->added_bytes += copied_tiles * BYTES_PER_COPIED_TILE;
        (*out)->line = from->line;
        (*out)->parent_line = from->parent_line;
        (*out)->serial = from->serial + 1;
    }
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
    yard_terrain_release(snapshot->terrain);
    free(snapshot);
}

yard_rect yard_snapshot_bounds(const yard_snapshot *snapshot)
{
    return snapshot->bounds;
}

size_t yard_snapshot_added_bytes(const yard_snapshot *snapshot)
{
    return snapshot->added_bytes;
}

void yard_snapshot_read(const yard_snapshot *snapshot, yard_rect area, uint8_t *terrain)
{
    memset(terrain, 0, (size_t)area.width * (size_t)area.height);
    area.x -= snapshot->bounds.x;
    area.y -= snapshot->bounds.y;
    yard_terrain_read(snapshot->terrain, yard_block_covering(snapshot->bounds), area, terrain);
}
