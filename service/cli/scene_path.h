/* Puts the path of a reply on a scene, with each part on its own floor. */
#pragma once
#include "service/cli/scene.h"

typedef enum {
    YARD_PATH_OF_CELLS,
    YARD_PATH_OF_POINTS,   /* of the plane */
    YARD_PATH_OF_POSITIONS /* in world coordinates */
} yard_path_form;

/* A result need not have a path. False after complaining. */
bool yard_scene_add_path(yard_scene *scene, const json_t *result, yard_path_form form);
