/* A YAML file that names a map, or one for each floor, and gives the legend and what lies on them.
 */
#pragma once
#include "maps/base/array.h"
#include "maps/formats/legend.h"
#include "maps/formats/source.h"

typedef struct {
    char *path; /* as it can be opened from the working directory */
    size_t line;
    bool has_origin;
    yard_absolute_cell origin;
    yard_legend legend; /* a floor's own keys */
} yard_named_map;

typedef struct {
    yard_named_map top; /* the keys at the top of the file; it has no path if there are floors */
    YARD_ARRAY(yard_named_map) floors;
    bool is_in_world; /* its changes are in world coordinates */
    json_t *changes;  /* in the protocol's form, unchecked */
} yard_world_file;

/* The legend's keys at the top go to in->legend. Clear it whether or not it was read. */
bool yard_world_file_read(const yard_reading *in, const yard_source *source,
                          yard_world_file *world);
void yard_world_file_clear(yard_world_file *world);
