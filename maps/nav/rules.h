/* How a snapshot's cells and features become the costs and moves of a navigation grid. */
#pragma once
#include "maps/world/snapshot.h"

typedef enum {
    YARD_TRUE_COSTS,
    YARD_WITH_WALL_MARGIN, /* cells within the profile's wall margin are more expensive */
    YARD_IN_PLANE,         /* the diagonal rule is `clear` unless it is `always`; components stay */
    YARD_AS_A_DISC,  /* it is `clear` in any case, as no disc fits between two walls that touch */
    YARD_WALLS_ONLY, /* for one cell, with `clear` and no links: the walls and fences as they are */
    YARD_FOR_SIGHT,  /* the same, but an area that the unit can breach is a wall too */
    YARD_NAV_VARIANTS,
} yard_nav_variant;

static inline bool yard_variant_shows_walls(yard_nav_variant variant)
{
    return variant == YARD_WALLS_ONLY || variant == YARD_FOR_SIGHT;
}

typedef enum { YARD_GATES_AS_SET, YARD_GATES_SHUT, YARD_GATES_OPEN } yard_gates;

typedef struct {
    const yard_feature *profile;
    yard_gates gates;
    yard_nav_variant variant;
    bool closes_zones; /* of control, as closure.h has it */
} yard_nav_rules;

static inline int32_t yard_wall_margin_for(const yard_nav_rules *rules)
{
    return rules->variant == YARD_WITH_WALL_MARGIN
               ? (int32_t)rules->profile->traits.profile.wall_margin
               : 0;
}

/* Of the two beside a diagonal step. */
static inline uint8_t yard_clear_sides_needed(yard_diagonal rule)
{
    static const uint8_t needed[] = {[YARD_DIAGONAL_CLEAR] = 2,
                                     [YARD_DIAGONAL_CORNER] = 1,
                                     [YARD_DIAGONAL_ALWAYS] = 0,
                                     [YARD_DIAGONAL_NEVER] = 3};
    return needed[rule];
}
