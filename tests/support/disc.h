/* A disc among walls, by brute force and with no lattice of places: what profiles with a radius are
 * checked against. The map's origin must be (0, 0). */
#pragma once
#include "maps/base/array.h"
#include "maps/base/plane.h"
#include "maps/cache/nav_data.h"
#include "tests/support/grid.h"

/* Simulated rocks, about as far apart as a disc is wide, so that many routes depend on one gap. */
grid disc_rocky_map(double radius, int32_t side, rng *random);

/* The unit must fit somewhere. */
yard_absolute_cell disc_random_place(const yard_nav_data *nav, yard_rect bounds, rng *random);

typedef struct {
    const grid *map;
    yard_grid layout;
    double radius;
    YARD_ARRAY(yard_segment) edges; /* of walls, and fences */
} disc_scene;

disc_scene disc_scene_create(const grid *map, yard_grid layout, double radius);
void disc_scene_destroy(disc_scene *scene);

/* The scene's terrain, whose profile `default` is its disc. */
yard_snapshot *disc_world(const disc_scene *scene);

/* Puts a few single edges of fence in both. */
void disc_add_fences(disc_scene *scene, yard_snapshot **world, rng *random);

/* For a line that starts in a free cell. An overlap of `slack` is allowed. */
bool disc_is_clear(const disc_scene *scene, yard_segment line, double slack);

/* Dijkstra over a 32-gon at each corner, on squares. Infinite if there is no path. */
double disc_shortest(const disc_scene *scene, yard_point from, yard_point to);

/* The centres that it can have, sampled 20 times to a cell each way, and which are connected. */
typedef struct {
    int32_t width, height;
    uint32_t *labels;
} disc_regions;

disc_regions disc_regions_find(const disc_scene *scene);

/* 0 if the disc fits no sample beside the point. */
uint32_t disc_region_at(const disc_regions *regions, yard_point point);
