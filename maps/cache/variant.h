/* Navigation grids for a profile that the world does not have, such as one of its own with another
 * size. */
#pragma once
#include "maps/cache/nav_data.h"

typedef struct {
    const yard_feature *profile; /* which gives the costs, the tags and whether it breaches */
    int32_t size;                /* 0 for the profile's own disc */
    int32_t wall_margin;
    yard_diagonal diagonal;
    bool drops_links;
    uint32_t radius_millionths; /* of a disc in place of the profile's own, unless it is 0 */
} yard_profile_variant;

/* As yard_nav_open; the spec's own profile is not used. */
YARD_MUST_USE yard_status yard_nav_open_variant(yard_cache *cache, const yard_snapshot *world,
                                                yard_profile_variant variant, yard_nav_spec spec,
                                                yard_nav_data **out);
