#include "maps/world/snapshot.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "maps/world/snapshot_internal.h"

yard_status yard_snapshot_check_bounds(yard_rect bounds, int32_t floors)
{
    if (bounds.width < 1 || bounds.height < 1 || floors < 1 ||
        llabs(bounds.x) > YARD_MAX_COORDINATE || llabs(bounds.y) > YARD_MAX_COORDINATE)
        return YARD_ERR_INVALID;
    return yard_max(bounds.width, bounds.height) > YARD_MAX_SIDE || floors > YARD_MAX_FLOORS ||
                   yard_rect_area(bounds) * (uint64_t)floors > YARD_MAX_WORLD_CELLS
               ? YARD_ERR_TOO_LARGE
               : YARD_OK;
}

yard_layers yard_layers_retain(const yard_layers *layers)
{
    yard_terrain_retain(layers->terrain);
    if (layers->heights)
        yard_terrain_retain(layers->heights);
    yard_overlay_retain(layers->overlay);
    for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
        yard_name_map_retain(layers->features[kind]);
    return *layers;
}

void yard_layers_release(const yard_layers *layers)
{
    yard_terrain_release(layers->terrain);
    yard_terrain_release(layers->heights);
    yard_overlay_release(layers->overlay);
    for (int kind = 0; kind < YARD_FEATURE_KINDS; kind++)
        yard_name_map_release(layers->features[kind]);
}

static yard_hash content_of(const yard_layers *layers)
{
    yard_hash terrain = yard_terrain_hash(layers->terrain);
    yard_hash overlay = yard_overlay_hash(layers->overlay);
    yard_hash links = yard_name_map_hash(layers->features[YARD_LINK]);
    const uint64_t parts[] = {
        terrain.low, terrain.high, overlay.low,  overlay.high,
        links.low,   links.high,   layers->grid, (uint64_t)layers->floors.count - 1};
    yard_rect bounds = layers->bounds;
    const int32_t sides[] = {bounds.x, bounds.y, bounds.width, bounds.height};
    return yard_hash_extend(yard_hash_of(parts, sizeof parts), sides, sizeof sides);
}

yard_status yard_snapshot_wrap(yard_layers layers, yard_snapshot **out)
{
    yard_snapshot *snapshot = *out =
        layers.terrain && (layers.heights || !layers.up) ? calloc(1, sizeof *snapshot) : NULL;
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

yard_status yard_snapshot_create(yard_world_spec spec, yard_snapshot **out)
{
    *out = NULL;
    const int32_t count = spec.floors ? spec.floors : 1;
    yard_status status = yard_snapshot_check_bounds(spec.bounds, count);
    if (status != YARD_OK)
        return status;
    yard_layers layers = {spec.bounds, spec.grid,
                          spec.frame.cell_size > 0 ? spec.frame : YARD_UNIT_FRAME,
                          yard_floors_of(spec.bounds, count), .up = spec.up};
    /* Adding 0 turns -0 into 0, so that equal frames have equal hashes. */
    layers.frame.offset = (yard_point){layers.frame.offset.x + 0.0, layers.frame.offset.y + 0.0};
    layers.terrain = yard_terrain_build(layers.floors, spec.bounds, spec.terrain, spec.fill);
    if (spec.up)
        layers.heights = yard_heights_build(layers.floors, spec.bounds, spec.heights);
    status = yard_snapshot_wrap(layers, out);
    const size_t cell_bytes = (spec.terrain ? 1U : 0) + (spec.heights ? YARD_HEIGHT_BYTES : 0U);
    if (status == YARD_OK)
        (*out)->added_bytes += yard_rect_area(spec.bounds) * (size_t)count * cell_bytes;
    return status;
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

int32_t yard_snapshot_floors(const yard_snapshot *snapshot)
{
    return snapshot->layers.floors.count;
}

bool yard_snapshot_holds(const yard_snapshot *snapshot, yard_absolute_cell cell)
{
    return yard_layers_hold(&snapshot->layers, cell);
}

yard_up yard_snapshot_up(const yard_snapshot *snapshot)
{
    return snapshot->layers.up;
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
    const uint32_t up = snapshot->layers.up;
    return up ? yard_hash_extend(yard_hash_join(hash, yard_terrain_hash(snapshot->layers.heights)),
                                 &up, sizeof up)
              : hash;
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

void yard_snapshot_read(const yard_snapshot *snapshot, yard_rect area, int32_t floor,
                        uint8_t *terrain)
{
    const yard_layers *layers = &snapshot->layers;
    memset(terrain, 0, yard_rect_area(area));
    /* Rows beyond the floor's would be those of its neighbours in the stack. */
    yard_rect rows = yard_rect_overlap(
        area, (yard_rect){area.x, layers->bounds.y, area.width, layers->bounds.height});
    if (yard_rect_empty(rows))
        return;
    terrain += yard_rect_index(area, (yard_cell){rows.x, rows.y});
    rows.x -= layers->bounds.x;
    rows.y -= layers->bounds.y;
    yard_terrain_read(layers->terrain, yard_layers_block(layers),
                      yard_rect_raised(layers->floors, rows, floor), terrain);
}
