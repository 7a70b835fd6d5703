/* Reads a map file or a world file into the parts of a `world.create` request. docs/maps.md gives
 * the formats and their rules. Any thread may call these. */
#pragma once
#include "maps/base/bytes.h"
#include "maps/base/status.h"
#include "maps/formats/types.h"

/* Checks what can be checked with no file. */
YARD_MUST_USE bool yard_map_flags_check(yard_map_flags flags, yard_map_error *error);

/* Reads a file or a pipe. On failure *map is empty and *error says why. */
YARD_MUST_USE bool yard_map_read(const char *path, yard_map_flags flags, yard_map *map,
                                 yard_map_error *error);

/* The same for bytes, which cannot name other files. */
YARD_MUST_USE bool yard_map_parse(const void *bytes, size_t size, yard_map_flags flags,
                                  yard_map *map, yard_map_error *error);

/* The request's data, which is the map's: the terrain, or an exported world. */
static inline yard_bytes yard_map_data(const yard_map *map)
{
    if (map->exported)
        return (yard_bytes){map->exported, map->exported_size};
    return (yard_bytes){(const char *)map->terrain, yard_map_cells(map)};
}

/* The body of the request, which is a `world.import` for an exported world. The caller owns it.
 * NULL if `world` is not UTF-8 or memory ran out. */
json_t *yard_map_request(const yard_map *map, const char *world);

/* Leaves the map empty. Accepts an empty one. */
void yard_map_free(yard_map *map);
