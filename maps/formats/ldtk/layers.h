/* What the legend makes of an LDtk project's IntGrid layers, each of which is in every level. */
#pragma once
#include "maps/formats/ldtk/levels.h"

typedef struct {
    const char *name;
    int32_t grid_size; /* a cell's side in pixels */
    int terrain;       /* of its values other than 0: a byte, YARD_UNSET or YARD_IGNORED */
    bool is_collision; /* it blocks because of its name alone */
    bool is_used;
    const json_t *definition; /* NULL in a level's file by itself */
    json_t *values; /* from the text of each number that the legend lists to its terrain */
} yard_ldtk_layer;

typedef YARD_ARRAY(yard_ldtk_layer) yard_ldtk_layers;

/* Lists those of one level from the bottom up, at least one. Refuses a legend that names what the
 * project lacks, and a project of which nothing says what blocks. Free the items and their `values`
 * whether or not this succeeds. */
bool yard_ldtk_layers_find(const yard_reading *in, const json_t *root, const yard_ldtk_level *level,
                           yard_ldtk_layers *layers);

/* The value's identifier, or else its number. */
yard_string yard_ldtk_name_value(const yard_ldtk_layer *layer, json_int_t value);
