/* What the map readers take and give. */
#pragma once
#include <jansson.h>

#include "maps/base/frame.h"

/* It owns all that it points to, static texts aside. */
typedef struct {
    int32_t width, height; /* 1 to YARD_MAX_SIDE */
    int32_t floors;        /* 0 means 1 */
    uint8_t *terrain;      /* one byte a cell, row by row and floor by floor */
    const char *grid;      /* the protocol's name, static; NULL for squares */
    yard_absolute_cell origin;
    yard_frame frame;
    json_t *changes; /* in the protocol's form, for a worker to check; NULL for none */

    /* The file, if it is an exported world. Its grid, frame and cells are then in these bytes, for
     * a worker to decode, and the members above are zero but for `changes`. */
    char *exported;
    size_t exported_size;
    bool is_baked; /* the file is a mesh, and those bytes were made from it */

    const char *format;      /* its name for people, static */
    json_t *notes;           /* sentences on how the file was taken; NULL for none */
    size_t cells_in_objects; /* free terrain that Tiled objects block for every profile */
} yard_map;

static inline size_t yard_map_cells(const yard_map *map)
{
    return (size_t)map->width * (size_t)map->height * (size_t)yard_max(map->floors, 1);
}

typedef struct {
    char file[512];   /* where the fault is, which may be a file that the first one names */
    size_t line;      /* from 1; 0 if the fault is not on any line */
    char cause[1400]; /* has no control characters, whatever the input held */
} yard_map_error;

typedef struct {
    const char *name; /* without the two dashes */
    const char *value;
} yard_flag;

/* Flags of the command line. Those for maps beat a world file's keys, and the rest are ignored. */
typedef struct {
    const yard_flag *items;
    size_t count;
} yard_map_flags;

bool yard_is_map_flag(const char *name);
