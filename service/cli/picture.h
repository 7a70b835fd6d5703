/* A scene as a PNG: walls dark, costlier cells darker, the path red and dashed on a link, its start
 * green and its goal blue. Small scenes are enlarged. */
#pragma once
#include "service/cli/scene.h"

typedef struct {
    uint8_t red, green, blue;
} yard_colour;

/* `colours`, unless it is NULL, has a colour for each cell, which free cells take.
 * False after complaining. */
bool yard_picture_write(const char *path, const yard_scene *scene, const yard_colour *colours);

/* A bright colour from a wheel, on which 1 is a whole turn. */
yard_colour yard_colour_of_turn(double turn);
