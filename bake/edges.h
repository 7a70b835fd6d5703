/* Makes a world's neighbours those of a level: a ramp edge for each step between floors, and a
 * fence between neighbours on one floor that nothing joins or already parts. */
#pragma once
#include "bake/ground.h"

typedef struct {
    size_t ramp_edges, fence_edges;
} yard_edge_counts;

/* *world stays the caller's either way. */
YARD_MUST_USE yard_status yard_edges_place(const yard_level *level, yard_snapshot **world,
                                           yard_edge_counts *counts);
