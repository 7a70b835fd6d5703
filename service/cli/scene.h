/* Part of a world, on one floor or on all, with paths on it, to draw in a terminal or as a
 * picture. */
#pragma once
#include <stdio.h>

#include "maps/base/array.h"
#include "maps/base/frame.h"
#include "maps/base/grid.h"
#include "maps/world/heights.h"
#include "service/cli/session.h"

/* A later one hides an earlier. */
typedef enum {
    YARD_UNMARKED,
    YARD_RAMP_DOWN,
    YARD_RAMP_UP,
    YARD_ON_PATH,
    YARD_AT_START,
    YARD_AT_GOAL
} yard_marking;

/* Points are in cells from the scene's top-left corner. Hexes are drawn as bricks: their shifted
 * lines are half a cell further on. */
typedef struct {
    yard_point from, to;
    int32_t floor;
    enum {
        YARD_WALK_STROKE,
        YARD_LINK_STROKE,
        YARD_FENCE_STROKE,
        YARD_UP_STROKE,
        YARD_DOWN_STROKE
    } kind;
} yard_stroke;

enum { YARD_ALL_FLOORS = -1 };

/* What a scene is to show. Its texts are borrowed. */
typedef struct {
    yard_session *session;
    const char *world, *version;
    const char *profile;     /* NULL for `default` */
    const yard_rect *region; /* in cells; NULL for the whole world */
    int32_t floor;           /* or YARD_ALL_FLOORS */
    /* Where a large unit can be placed, to go under cells. Otherwise, in a world that has floors or
     * heights, the walls as they are, to go under the unit's centre. */
    bool shows_places;
} yard_view;

typedef struct {
    yard_view view;
    yard_rect area;
    int32_t world_floors, first_floor, floor_count; /* the last two are of those shown */
    yard_grid grid;
    yard_frame frame;
    yard_up up;
    uint16_t *costs; /* row by row and floor by floor; 0 is blocked */
    uint8_t *markings;
    YARD_ARRAY(yard_stroke) strokes; /* the edges of fences and ramps, and then paths */
} yard_scene;

/* The whole of the world and version that a reply was answered on, which it borrows. */
yard_view yard_view_of(yard_session *session, const json_t *reply);

/* False after complaining. Clear the scene either way. */
bool yard_scene_fetch(yard_scene *scene, yard_view view);
void yard_scene_clear(yard_scene *scene);

/* Sends a job about the scene's world, and takes it over. As yard_session_ask. */
json_t *yard_scene_ask(const yard_scene *scene, json_t *job);

static inline size_t yard_scene_cells(const yard_scene *scene)
{
    return yard_rect_area(scene->area) * (size_t)scene->floor_count;
}

/* A point of the plane as one of the scene. */
yard_point yard_scene_point(const yard_scene *scene, yard_point in_plane);

/* The index of the cell under a point of the scene, or SIZE_MAX. */
size_t yard_scene_cell_under(const yard_scene *scene, yard_point point, int32_t floor);

void yard_scene_mark(yard_scene *scene, yard_point point, int32_t floor, yard_marking marking);

/* False after complaining. */
bool yard_scene_add_stroke(yard_scene *scene, yard_stroke stroke);

/* A character for each cell: # blocked, . cost 1, ~ costlier, ^ and v where a ramp leads up and
 * down, * the path, and S and G its ends. */
void yard_scene_print(const yard_scene *scene, FILE *out);

/* For other drawings in text: what comes before a cell, and after it. */
void yard_scene_begin_cell(const yard_scene *scene, size_t cell, FILE *out);
void yard_scene_end_cell(const yard_scene *scene, size_t cell, FILE *out);
