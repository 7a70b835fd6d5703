/* A Tiled map's tilesets and templates. One in another file is read when it is first needed, so
 * that a map loads without those that make no difference. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Fills tiled->tilesets. */
bool yard_tilesets_list(yard_tiled *tiled);

/* Resolves the legend's tiles, and refuses entries that no tile can match. */
bool yard_tilesets_check_legend(yard_tiled *tiled);

typedef struct {
    yard_listing properties;
    bool has_shapes;
    bool is_partial;       /* some tileset could not be read */
    const char *unmatched; /* one of the legend's properties that no tile has, or NULL */
} yard_tile_survey;

/* Looks through the tilesets that can be read. It may overwrite the error. */
void yard_tilesets_survey(yard_tiled *tiled, yard_tile_survey *survey);

/* Unless `is_drawn`, the tileset is read only if the legend needs it. */
bool yard_tile_find(yard_tiled *tiled, uint32_t gid, bool is_drawn, yard_tile *tile);

/* The object that a template holds, with the ID of its tile changed to the map's. The documents own
 * it. NULL after describing the fault. */
json_t *yard_template_find(yard_tiled *tiled, const char *name);
