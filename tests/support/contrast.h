/* Simulated worlds whose costs differ by a chosen ratio, each a function of its seed. They are
 * made to be hard for the hierarchy. */
#pragma once
#include "tests/support/grid.h"

typedef enum {
    CONTRAST_ROADS,        /* a few thin roads over expensive ground */
    CONTRAST_BORDER_ROADS, /* short roads beside tile borders and corners, with gaps */
    CONTRAST_PENALTIES,    /* penalty areas on cheap ground */
    CONTRAST_BARRIERS,     /* expensive lines with gaps, many of them on tile borders */
    CONTRAST_TOWN,         /* roads, three costs of ground, and walls */
    CONTRAST_NOISE,        /* each cell is cheap, expensive or a wall */
    CONTRAST_CLUTTER,      /* cheap ground with many walls, and one expensive corner */
    CONTRAST_KINDS,
} contrast_kind;

/* What a world or its unit has beside the defaults. */
typedef enum {
    RULES_DEFAULT,
    RULES_HEXES,
    RULES_CORNER_DIAGONALS,
    RULES_ALL_DIAGONALS,
    RULES_NO_DIAGONALS,
    RULES_CHARGE_ENTER,
    RULES_LARGE_UNIT,
    RULES_WALL_MARGIN,
    RULES_FENCES,
    RULES_LINKS,
    RULES_COUNT,
} contrast_rules;

typedef struct {
    contrast_kind kind;
    contrast_rules rules;
    int32_t ratio; /* of the highest cost to the lowest: 1 to YARD_MAX_COST */
    int32_t side;
} contrast;

const char *contrast_kind_name(contrast_kind kind);
const char *contrast_rules_name(contrast_rules rules);

/* The rules are those of its `default` profile, and its origin is [0, 0]. */
yard_snapshot *contrast_world(contrast spec, rng *random);
