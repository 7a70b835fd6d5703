/* What a fast field is solved to: the distance from every portal to the nearest goal, and exact
 * marks for the tiles around the goals, where a detour through a portal would show most.
 * Any cell's mark is the least that its tiles' portals, and those exact marks, offer it. */
#pragma once
#include "maps/fields/goals.h"
#include "maps/search/searcher.h"

typedef struct {
    uint32_t first_portal; /* in `distances` */
    uint32_t near;         /* its place in `near_marks`, from 1; 0 if no goal is near */
} yard_relief_tile;

typedef struct {
    uint32_t marks[YARD_PLANE];
} yard_plane;

/* A zeroed one is empty. */
typedef struct {
    yard_relief_tile *tiles;
    YARD_ARRAY(uint32_t) distances;
    YARD_ARRAY(yard_plane) near_marks;
} yard_relief;

/* YARD_ERR_TOO_LARGE if an exact field would be no slower, or if a distance does not fit a mark.
 * Clear it either way. */
YARD_MUST_USE yard_status yard_relief_solve(yard_relief *relief, const yard_view *view,
                                            yard_searcher *searcher, const yard_goals *goals);
void yard_relief_clear(yard_relief *relief);

size_t yard_relief_bytes(const yard_relief *relief, const yard_view *view);

/* One tile's share of it. */
typedef struct {
    const yard_leaf *leaf;
    const uint32_t *distances;  /* readable up to whole lanes */
    const uint32_t *near_marks; /* or NULL */
} yard_slope;

yard_slope yard_relief_slope(const yard_relief *relief, const yard_view *view, yard_cell tile);

uint32_t yard_relief_mark(const yard_relief *relief, const yard_view *view, yard_cell cell);
