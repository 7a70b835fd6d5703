/* How a level is baked. docs/baking.md says what each option means. */
#pragma once
#include "maps/base/grid.h"
#include "maps/formats/legend.h"

/* Lengths are in the level's units, after `scale`. */
typedef struct {
    yard_grid grid;
    yard_frame frame;
    double agent_height, agent_radius, max_climb;
    double max_slope;  /* degrees */
    double min_island; /* an area */
    double scale[3];
    bool is_z_up;
    bool has_clip;
    yard_point clip_min, clip_max; /* as seen from above */
    uint8_t terrain;               /* of ground that the legend does not name */
} yard_bake_options;

/* From in->legend, with defaults. Refuses values that do not go together. */
bool yard_bake_options_read(const yard_reading *in, yard_bake_options *options);
