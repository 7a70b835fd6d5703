/* Puts the path of a reply on a scene, with each part on its own floor. */
#pragma once
#include "service/cli/scene.h"

typedef struct {
    bool has_cells; /* or else points of the plane */
    bool is_in_world;
} yard_path_form;

/* A result need not have a path. False after complaining. */
bool yard_scene_add_path(yard_scene *scene, const json_t *result, yard_path_form form);
