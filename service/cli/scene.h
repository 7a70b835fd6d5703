/* Part of a world with paths on it, to draw in a terminal or as a picture. */
#pragma once
#include <stdio.h>

#include "maps/base/array.h"
#include "maps/base/frame.h"
#include "maps/base/grid.h"
#include "service/cli/session.h"

typedef enum { YARD_UNMARKED, YARD_ON_PATH, YARD_AT_START, YARD_AT_GOAL } yard_marking;

/* Points are in cells from the scene's top-left corner. Hexes are drawn as bricks: their shifted
 * lines are half a cell further on. */
typedef struct {
    yard_point from, to;
    bool is_link;
} yard_stroke;

typedef struct {
    yard_rect area;
    yard_grid grid;
    yard_frame frame; /* from the plane to the points of paths */
    uint16_t *costs;  /* row by row; 0 is blocked */
    uint8_t *markings;
    YARD_ARRAY(yard_stroke) strokes;
} yard_scene;

/* The world as a profile, or NULL for `default`, finds it at the version that `reply` was answered
 * on. `region` is in cells; with NULL it is the whole world, on which that reply's paths can be
 * drawn. False after complaining. Clear the scene either way. */
bool yard_scene_fetch(yard_scene *scene, yard_session *session, const json_t *reply,
                      const char *profile, const yard_rect *region);
void yard_scene_clear(yard_scene *scene);

/* The index of the cell under a point, or SIZE_MAX. */
size_t yard_scene_cell_under(const yard_scene *scene, yard_point point);

/* Adds the path of a result, if it has one: cells, or else points. False after complaining. */
bool yard_scene_add_path(yard_scene *scene, const json_t *result, bool has_cells);

/* A character for each cell: # blocked, . cost 1, ~ costlier, * the path, and S and G its ends. */
void yard_scene_print(const yard_scene *scene, FILE *out);
