/* A Tiled map, tileset or template, in the shape of Tiled's JSON whichever way it was saved. What
 * comes from XML keeps its numbers as text, has its tiles as CSV, and has a "line" in each node. */
#pragma once
#include "maps/formats/source.h"

/* The caller owns it. NULL after describing the fault. */
json_t *yard_tiled_parse(const yard_reading *in, const yard_source *source);
json_t *yard_tiled_parse_xml(const yard_reading *in, const yard_source *source);

/* These accept NULL for the node. */

/* `default_value` if it is missing, and NaN if it is not a number. */
double yard_tiled_number(const json_t *node, const char *key, double default_value);

/* A missing one is 0. */
bool yard_tiled_integer(const yard_reading *in, const json_t *node, const char *key, int64_t min,
                        int64_t max, int64_t *number);

/* 0 if it is not known. */
size_t yard_tiled_line(const json_t *node);

/* A value as text, of at most 255 bytes. A list has commas, and a class's value is "true". */
yard_string yard_tiled_spell(const json_t *value);
