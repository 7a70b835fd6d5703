/* Custom properties as Tiled shows them, and the terrain that the legend makes of them.
 *
 * A set of properties is one flat JSON object. A member of a class property is OUTER.MEMBER, a list
 * is an array of its plain values, and `class` is the node's own class. */
#pragma once
#include "maps/formats/tiled/model.h"

typedef enum {
    YARD_ALL_DEFAULTS,
    YARD_NONZERO_DEFAULTS, /* for areas: a class's `cost` of 0 is one that nobody has set */
} yard_class_defaults;

/* The defaults of the last class that the nodes name, then each node's properties in turn. A node
 * may be NULL. The caller owns the result. NULL after describing the fault. */
json_t *yard_properties_of(yard_tiled *tiled, const json_t *const *nodes, size_t count,
                           yard_class_defaults defaults);

/* The same for a layer, over those of its groups. */
json_t *yard_properties_of_layer(yard_tiled *tiled, const yard_layer *layer,
                                 yard_class_defaults defaults);

/* The value that `rule`, which is NAME or NAME=VALUE, asks for; or NULL. */
const json_t *yard_properties_match(const json_t *properties, const char *rule);

/* Where a cell's properties come from, nearest first. */
typedef enum {
    YARD_SCOPE_OWN, /* the tile or the object */
    YARD_SCOPE_TILESET,
    YARD_SCOPE_LAYER,
    YARD_SCOPES,
} yard_scope;

typedef struct {
    const json_t *of[YARD_SCOPES]; /* sets of properties; NULL for none */
    const json_t *tile;            /* for messages: its node, if the own scope is a tile's */
    const char *owner;             /* for messages: the tileset's or the layer's name */
} yard_scopes;

/* If *terrain is YARD_UNSET, sets it by the first of the legend's properties that matches in this
 * scope. A property that a nearer scope has too is overridden there, and does not count. */
bool yard_properties_apply(const yard_tiled *tiled, const yard_scopes *scopes, yard_scope scope,
                           int *terrain);
