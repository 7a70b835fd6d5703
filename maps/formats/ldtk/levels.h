/* Chooses the levels of an LDtk project that make up the map, and reads those in other files. */
#pragma once
#include "maps/base/array.h"
#include "maps/formats/legend.h"

/* In pixels. Nothing may lie further from 0, so sums of coordinates cannot overflow. */
enum { YARD_LDTK_FARTHEST = 1 << 27 };

typedef struct {
    const char *name;    /* the project owns it */
    const json_t *world; /* the project itself, unless it has several worlds */
    const json_t *node;  /* in the project */
    json_t *layers;      /* its layerInstances, topmost first; the level owns a reference */
    yard_rect pixels;    /* in its world; at 0, 0 if it is the only one */
} yard_ldtk_level;

/* Zeroed, it is empty. Clear it whether or not it was filled. */
typedef YARD_ARRAY(yard_ldtk_level) yard_ldtk_levels;

/* `root` is a project or one level's file. Takes the legend's levels, or else all, and refuses
 * several that do not lie on one plane. It gives at least one. */
bool yard_ldtk_levels_choose(const yard_reading *in, const json_t *root, yard_ldtk_levels *levels);
void yard_ldtk_levels_clear(yard_ldtk_levels *levels);

/* "" if it is missing or not text. The node may be NULL. */
const char *yard_ldtk_text(const json_t *node, const char *key);

/* From `min` to YARD_LDTK_FARTHEST. A missing one is 0. */
bool yard_ldtk_integer(const yard_reading *in, const json_t *node, const char *key, int32_t min,
                       int32_t *number);
