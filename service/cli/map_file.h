/* Map files on the command line: their flags, and what is printed of them. */
#pragma once
#include "maps/formats/baker.h"
#include "maps/formats/map.h"
#include "service/cli/command.h"

/* clang-format off */
#define YARD_MAP_OPTIONS                                                                           \
    {"layer", "NAME[=T]", "Tiled, LDtk: this layer blocks, or is terrain T (0 to 255, ignore)"},   \
    {"property", "NAME[=T]", "Tiled: the same for all with NAME or NAME=VALUE; T may be value"},   \
    {"tile", "SET:ID[=T]", "Tiled: the same for one tile"},                                        \
    {"shapes", NULL, "Tiled: tiles' collision shapes block"},                                      \
    {"objects", "LAYER", "Tiled: its objects are areas, by their properties"},                     \
    {"cover", "RULE", "Tiled: a shape takes cells by overlap or by centre [overlap]"},             \
    {"project", "FILE", "Tiled: the project that defines the classes [the nearest]"},              \
    {"level", "NAME", "LDtk: a level, a world, or depth=N; may be repeated"},                      \
    {"colour", "RRGGBB[=T]", "PNG: this colour blocks, or is terrain T"},                          \
    {"threshold", "N", "PNG: pixels darker than this, out of 255, block"},                         \
    {"character", "C[=T]", "text: this character blocks, or is terrain T"},                        \
    {"value", "V[=T]", "CSV, LDtk: this value blocks, or is terrain T"},                           \
    {"skip-rows", "N", "CSV and text: lines to pass over at the top"},                             \
    {"skip-columns", "N", "CSV: columns to pass over at the left"},                                \
    {"pad", "T", "CSV and text: the terrain that fills short rows"},                               \
    YARD_SHARED_MAP_OPTIONS,                                                                       \
    YARD_MESH_OPTIONS
/* clang-format on */

/* False after complaining of a mistake in them. With no map file, any is a mistake. */
bool yard_check_map_flags(const yard_call *call, bool has_map_file);

/* With the flags of `call`, unless that is NULL. False after complaining; the map is then empty. */
bool yard_read_map(const char *file, const yard_call *call, yard_map *map);

/* A few lines on what was understood. */
void yard_print_map_summary(const yard_map *map);

/* The request as one line, with "terrain", a list of rows, in place of its data. */
bool yard_print_map_request(const yard_map *map, const char *world);
