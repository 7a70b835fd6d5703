/* Shortest paths in the plane: A* on the visibility graph of the obstacles' corners. They are
 * optimal, unlike those of Theta*. Only edges that keep the path taut are followed, and the graph
 * is built as searches need it (corners.h). The ground must be even. Beside a fence or a ramp, they
 * are longer by what offset_corners.h keeps clear. */
#pragma once
#include "maps/search/visibility/link_ends.h"

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    yard_frontier frontier;
    yard_cone_list unscanned[2][4]; /* from the start and from a lone goal, by quadrant */
    yard_link_ends links;
} yard_any_angle;

void yard_any_angle_clear(yard_any_angle *search);

/* Why a navigation grid does not suit such a search, or NULL. */
const char *yard_any_angle_why_unsupported(const yard_nav_grid *nav);

typedef struct {
    const yard_point *points;
    size_t count;
    const double *bias; /* for each of several, a length that counts in choosing; or NULL */
    double max_length;  /* of the path alone; infinite unless there is a bias */
} yard_plane_goals;

/* Sets `path` to the shortest from any point of the world to the nearest of some others. Points
 * are local, and as scan.h needs them. Links lead from centre to centre; with any, each
 * point must be over a free cell. YARD_OVER_BUDGET if none is short enough. */
YARD_MUST_USE yard_status yard_any_angle_find(yard_any_angle *search,
                                              const yard_corner_graph *graph, yard_point from,
                                              yard_plane_goals goals, yard_stop stop,
                                              yard_polyline *path);
