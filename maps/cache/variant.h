/* Navigation grids for a profile that the world does not have, such as one of its own with another
 * size. */
#pragma once
#include "maps/cache/nav_data.h"

typedef struct {
    const yard_feature *profile; /* which gives the costs and tags */
    int32_t size, wall_margin;
    yard_diagonal diagonal;
    bool drops_links;
    bool keeps_breach; /* otherwise every blocking area blocks */
} yard_profile_variant;

/* As yard_nav_open; the spec's own profile is not used. */
YARD_MUST_USE yard_status yard_nav_open_variant(yard_cache *cache, const yard_snapshot *world,
                                                yard_profile_variant variant, yard_nav_spec spec,
                                                yard_nav_data **out);
