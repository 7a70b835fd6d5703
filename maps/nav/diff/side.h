/* One of the two versions that are compared, as its unit finds it. Cells are absolute, since the
 * two may have different origins. */
#pragma once
#include "maps/base/stop.h"
#include "maps/nav/cost_raster.h"

typedef struct {
    const yard_snapshot *world;
    const yard_feature *profile;
} yard_diff_side;

/* A bit for this floor, and for each that the ramps among these cells lead to from it, at once or
 * by way of others, in either version. */
uint64_t yard_diff_joined_floors(const yard_diff_side sides[2], yard_rect cells, int32_t floor,
                                 yard_stop stop);

typedef struct {
    const yard_layers *layers;
    yard_nav_rules rules;
    yard_footprint footprint;
    bool out_of_memory; /* no answer since then has any meaning */
} yard_diff_reader;

void yard_diff_reader_open(yard_diff_reader *self, yard_diff_side side, yard_nav_variant variant);

/* About how long it takes to read one raster. */
size_t yard_diff_raster_ns(const yard_diff_reader *self);

/* The raster with this top-left cell, which need not be that of a tile, or be in the world. */
void yard_diff_read_raster(yard_diff_reader *self, yard_absolute_cell corner,
                           yard_cost_raster *raster);

/* A quick test that is true only if that raster would have no cost and no flag. */
bool yard_diff_raster_is_blank(const yard_diff_reader *self, yard_absolute_cell corner);

/* Of taking a link, which may be NULL, from one cell to another. Infinite if it cannot be. */
double yard_diff_link_cost(yard_diff_reader *self, const yard_feature *link,
                           yard_absolute_cell from, yard_absolute_cell to);
