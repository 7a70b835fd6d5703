/* Recast and Detour behind a C interface, set up as their own demo does. A failure to allocate ends
 * the program. Positions have y up. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    float x, y, z;
} position;

typedef struct {
    position corners[3];
    bool is_ground;
} triangle;

typedef struct {
    triangle *triangles;
    size_t count;
    position min, max; /* what is baked */
    float cell_size, agent_height, agent_radius, max_climb;
    bool keeps_ledges; /* for a flat map, whose walls are only holes */
} level;

typedef struct navmesh navmesh;

/* In tiles with this side, or in one piece if it is 0. NULL if that is over Recast's or Detour's
 * limits. Unless `cache` is NULL, it is read from that file if it is there, and written to it if
 * not. */
navmesh *navmesh_bake(const level *source, int tile_side, const char *cache);
void navmesh_destroy(navmesh *mesh);

size_t navmesh_bytes(const navmesh *mesh);
double navmesh_bake_seconds(const navmesh *mesh);

/* A point of the mesh, evenly by area from three shares of 0 to 1. Returns the number of its
 * island. */
int navmesh_point(navmesh *mesh, const double shares[3], position *point);

/* How many nodes a search may use. */
void navmesh_set_nodes(navmesh *mesh, int nodes);

/* findNearestPoly for both ends, findPath and findStraightPath. Returns the number of points, which
 * are the mesh's until the next call. */
size_t navmesh_path(navmesh *mesh, position from, position to, const position **points,
                    bool *is_partial);

#ifdef __cplusplus
}
#endif
