/* A YAML file that names a map, and gives its legend and what lies on it. */
#pragma once
#include "maps/formats/source.h"

/* Free `map_path` and `changes` whether or not it was read. */
typedef struct {
    char *map_path; /* as it can be opened from the working directory */
    size_t map_line;
    bool has_origin;
    bool is_in_world; /* its changes are in world coordinates */
    yard_absolute_cell origin;
    json_t *changes; /* in the protocol's form, unchecked */
} yard_world_file;

/* The legend's keys go to in->legend. */
bool yard_world_file_read(const yard_reading *in, const yard_source *source,
                          yard_world_file *world);
