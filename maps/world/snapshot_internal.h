/* What a snapshot is made of, for the rest of the engine. snapshot.h has the calls on one. */
#pragma once
#include "maps/base/frame.h"
#include "maps/base/grid.h"
#include "maps/base/status.h"
#include "maps/world/heights.h"
#include "maps/world/name_map.h"
#include "maps/world/overlay.h"

/* All that a world is. It holds a reference to each tree. */
typedef struct {
    yard_rect bounds; /* of each floor */
    yard_grid grid;
    yard_frame frame;
    yard_floors floors;
    yard_up up;
    yard_terrain *terrain;
    yard_terrain *heights; /* NULL with YARD_NO_HEIGHTS */
    yard_overlay *overlay;
    yard_name_map *features[YARD_FEATURE_KINDS];
} yard_layers;

typedef struct yard_snapshot {
    atomic_uint references;
    yard_layers layers;
    yard_hash content; /* of the layers, but for the profiles, the frame and the heights */
    size_t added_bytes;
    /* Hints that help the cache find a similar snapshot; no result depends on them.
     * A line is one world's run of versions, and `serial` counts along it. */
    uint64_t line, parent_line, serial;
    yard_hash origin; /* the content that its line began with */
} yard_snapshot;

/* The tiles of the whole stack, which the terrain and the overlay are trees over. */
static inline yard_block yard_layers_block(const yard_layers *layers)
{
    return yard_block_covering(yard_stack_cells(layers->floors, layers->bounds));
}

static inline yard_block yard_layers_height_block(const yard_layers *layers)
{
    return yard_block_covering(yard_height_bytes(yard_stack_cells(layers->floors, layers->bounds)));
}

/* The local cells of one floor. */
static inline yard_rect yard_layers_floor_cells(const yard_layers *layers, int32_t floor)
{
    return yard_rect_raised(layers->floors,
                            (yard_rect){0, 0, layers->bounds.width, layers->bounds.height}, floor);
}

static inline bool yard_layers_have_floor(const yard_layers *layers, int32_t floor)
{
    return floor >= 0 && floor < layers->floors.count;
}

static inline bool yard_layers_hold(const yard_layers *layers, yard_absolute_cell cell)
{
    return yard_bounds_hold(layers->bounds, cell) && yard_layers_have_floor(layers, cell.floor);
}

/* These two are for cells of the world. One that is outside may come out on another floor. */
static inline yard_cell yard_layers_local(const yard_layers *layers, yard_absolute_cell cell)
{
    return yard_cell_raised(layers->floors,
                            (yard_cell){cell.x - layers->bounds.x, cell.y - layers->bounds.y},
                            cell.floor);
}

static inline yard_absolute_cell yard_layers_absolute(const yard_layers *layers, yard_cell cell)
{
    const int32_t floor = yard_floor_of(layers->floors, cell);
    cell = yard_cell_raised(layers->floors, cell, -floor);
    return (yard_absolute_cell){cell.x + layers->bounds.x, cell.y + layers->bounds.y, floor};
}

yard_layers yard_layers_retain(const yard_layers *layers);
void yard_layers_release(const yard_layers *layers);

/* The first snapshot of a new line. Takes over the layers, even on failure; a NULL terrain stands
 * for one that could not be built. */
YARD_MUST_USE yard_status yard_snapshot_wrap(yard_layers layers, yard_snapshot **out);

YARD_MUST_USE yard_status yard_snapshot_check_bounds(yard_rect bounds, int32_t floors);

/* What is wrong with placing this feature in such a world, or NULL. */
const char *yard_feature_misfit(const yard_feature *feature, const yard_layers *layers);
