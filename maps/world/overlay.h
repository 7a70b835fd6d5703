/* Where areas and fences lie: a tree of the terrain's shape whose tiles list the features that
 * touch them. It is shared and copied on write as the terrain is. NULL is an empty one. */
#pragma once
#include "maps/world/feature.h"
#include "maps/world/pace.h"
#include "maps/world/terrain.h"

/* One feature's cells in one tile. */
typedef struct {
    const yard_feature *feature; /* a reference */
    /* A fence bars the step from each cell in this direction. A ramp's is yard_ramp_axis. */
    uint32_t axis;
    uint32_t rows[YARD_TILE]; /* a bit for each cell */
    /* A cost layer's: a reference to a tile of bytes, which are 0 outside the mask. They are no
     * part of the feature or its hash, so new bytes in one tile leave all the others equal. */
    yard_terrain *penalties;
} yard_mask;

/* A ramp has a mask at both ends of each edge. It says that each cell's side in a direction leads
 * to a floor. */
static inline uint32_t yard_ramp_axis(unsigned direction, int32_t floor)
{
    return (uint32_t)floor * YARD_DIRECTIONS + direction;
}

static inline unsigned yard_ramp_direction(const yard_mask *mask)
{
    return mask->axis % YARD_DIRECTIONS;
}

static inline int32_t yard_ramp_floor(const yard_mask *mask)
{
    return (int32_t)(mask->axis / YARD_DIRECTIONS);
}

/* Adds a reference to all that it holds. */
void yard_mask_retain(const yard_mask *mask);

typedef struct yard_overlay {
    yard_tree_node node;
    struct yard_overlay *halves[2];
    YARD_ARRAY(yard_mask) masks; /* a tile's */
} yard_overlay;

/* An empty draft. NULL if memory ran out. */
yard_overlay *yard_overlay_create(void);

/* Both accept NULL. */
yard_overlay *yard_overlay_retain(yard_overlay *overlay);
void yard_overlay_release(yard_overlay *overlay);

/* Stored edits are replayed under these, so they must never change, nor what they are counted for.
 * tally.c counts the same. */
enum { YARD_WORK_PER_NEW_MASK = 1024, YARD_WORK_PER_COPY = 128, YARD_WORK_PER_VISIT = 8 };

/* One edit's changes to an overlay. */
typedef struct {
    yard_overlay *root;
    yard_block world;
    uint64_t work; /* as YARD_MAX_EDIT_WORK counts it; it is also about the bytes added */
    yard_pace *pace;
} yard_overlay_draft;

/* These three return false if memory ran out or the edit was stopped. A feature's cells are masked
 * with no other change between them. */
bool yard_overlay_mask(yard_overlay_draft *draft, const yard_feature *feature, uint32_t axis,
                       yard_rect cells);

/* Masks all of a cost layer's cells in one row of tiles. Its rows of penalties begin `stride` bytes
 * apart. */
bool yard_overlay_mask_layer(yard_overlay_draft *draft, const yard_feature *layer, yard_rect cells,
                             const uint8_t *penalties, size_t stride);

/* Gives the cells of the feature that has this name to `replacement`, or to none if it is NULL. */
bool yard_overlay_replace(yard_overlay_draft *draft, const yard_feature *old,
                          const yard_feature *replacement);

/* Drops the blocks that have become empty, and may replace the tree with an equal one. */
void yard_overlay_seal(yard_overlay **overlay);

static inline yard_hash yard_overlay_hash(const yard_overlay *overlay)
{
    return overlay ? overlay->node.entry.key : (yard_hash){0, 0};
}

/* Calls `visit` for the masks of every tile that `area` touches, with the tile's top-left cell. */
typedef void (*yard_mask_visitor)(void *context, const yard_mask *mask, yard_cell corner);
void yard_overlay_each(const yard_overlay *overlay, yard_block block, yard_rect area,
                       yard_mask_visitor visit, void *context);

/* About how many bytes `after` has that it does not share with `before`. Equal on all workers. */
size_t yard_overlay_added_bytes(const yard_overlay *before, const yard_overlay *after);

/* Lists the tiles whose masks differ. False if memory ran out. */
bool yard_overlay_compare(const yard_overlay *a, const yard_overlay *b, yard_block block,
                          yard_tile_list *different);
