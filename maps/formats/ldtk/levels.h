/* Chooses the levels of an LDtk project that make up the map, and reads those in other files. */
#pragma once
#include "maps/base/array.h"
#include "maps/formats/legend.h"

/* In pixels. Nothing may lie further from 0, so sums of coordinates cannot overflow. */
enum { YARD_LDTK_MAX_PIXEL = 1 << 27 };

/* The project owns all that it points to. */
typedef struct {
    const char *name;
    const json_t *world; /* the project itself, unless it has several worlds */
    json_t *node;
    const json_t *layers; /* its layerInstances, topmost first */
    yard_rect pixels;     /* in its world; at 0, 0 if it is the only one */
} yard_ldtk_level;

typedef YARD_ARRAY(yard_ldtk_level) yard_ldtk_levels;

/* `root` is a project or one level's file. Takes the legend's levels, or else all, and refuses
 * several that do not lie on one plane. It gives at least one. The layers of a level in another
 * file are added to `root`. Free the items whether or not this succeeds. */
bool yard_ldtk_levels_choose(const yard_reading *in, json_t *root, yard_ldtk_levels *levels);

/* From `min` to YARD_LDTK_MAX_PIXEL. A missing one is 0. */
bool yard_ldtk_integer(const yard_reading *in, const json_t *node, const char *key, int32_t min,
                       int32_t *number);
