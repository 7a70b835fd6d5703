/* Reads the map format of the Moving AI benchmarks: a header (`type octile`, `height H`, `width W`,
 * `map`) and H rows of W letters. `.`, `G` and `S` become terrain 1; `@`, `O`, `T` and `W` become
 * 0. Line endings, a byte order mark, blank lines and spaces around a line make no difference. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "maps/status.h"

typedef struct {
    int32_t width, height; /* 1 to YARD_MAX_SIDE */
    uint8_t *terrain;      /* one byte a cell, row by row; release it with yard_map_free */
} yard_map;

typedef struct {
    size_t line;     /* from 1; 0 if the fault is not on any line */
    char cause[160]; /* printable ASCII, whatever the input held */
} yard_map_error;

/* On failure *map is empty and *error says why. Reading stops at the first fault, and a size over
 * the limit (YARD_ERR_TOO_LARGE) is refused before anything is allocated. */
YARD_MUST_USE yard_status yard_movingai_parse(const char *text, size_t size, yard_map *map,
                                              yard_map_error *error);

/* The same for a file or a pipe; one that cannot be read is YARD_ERR_INVALID. */
YARD_MUST_USE yard_status yard_movingai_read(const char *path, yard_map *map,
                                             yard_map_error *error);

/* Leaves the map empty. Accepts an empty one. */
void yard_map_free(yard_map *map);
