/* One of the two versions that are compared, as its unit finds it. Cells are absolute, since the
 * two may have different origins. */
#pragma once
#include "maps/nav/cost_raster.h"

typedef struct {
    const yard_snapshot *world;
    const yard_feature *profile;
} yard_diff_side;

typedef struct {
    const yard_layers *layers;
    yard_nav_rules rules;
    yard_footprint footprint;
} yard_diff_reader;

void yard_diff_reader_open(yard_diff_reader *self, yard_diff_side side, yard_nav_variant variant);

/* About how long it takes to read one raster. */
size_t yard_diff_raster_ns(const yard_diff_reader *self);

/* The raster with this top-left cell, which need not be that of a tile, or be in the world. */
void yard_diff_read_raster(const yard_diff_reader *self, yard_cell corner,
                           yard_cost_raster *raster);

/* Of taking a link, which may be NULL, from one cell to another. Infinite if it cannot be. */
double yard_diff_link_cost(const yard_diff_reader *self, const yard_feature *link,
                           yard_absolute_cell from, yard_absolute_cell to);
