/* Part of a world with a path on it, to draw in a terminal or as a picture. */
#pragma once
#include <stdio.h>

#include "maps/geometry.h"
#include "service/session.h"

typedef enum { YARD_UNMARKED, YARD_ON_PATH, YARD_AT_START, YARD_AT_GOAL } yard_marking;

typedef struct {
    yard_rect area;
    uint8_t *terrain; /* row by row */
    uint8_t *markings;
} yard_scene;

/* The terrain at the version that `reply` was answered on. It takes over `region`, which is NULL
 * for the whole world. False after complaining. Clear the scene either way. */
bool yard_scene_fetch(yard_scene *scene, yard_session *session, const json_t *reply,
                      json_t *region);
void yard_scene_clear(yard_scene *scene);

static inline size_t yard_scene_size(const yard_scene *scene)
{
    return (size_t)scene->area.width * (size_t)scene->area.height;
}

/* Both ignore cells outside the scene. `points` are waypoints or cells, as in a reply. */
void yard_scene_mark(yard_scene *scene, yard_cell cell, yard_marking marking);
void yard_scene_mark_path(yard_scene *scene, const json_t *points);

/* A character for each cell: # blocked, . cost 1, ~ dearer, * the path, and S and G its ends. */
void yard_scene_print(const yard_scene *scene, FILE *out);

yard_cell yard_cell_from_json(const json_t *pair);
