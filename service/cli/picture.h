/* A scene as a PNG: walls dark, costlier cells darker, the path red and dashed on a link, its start
 * green and its goal blue. Small scenes are enlarged. The floors of a world that has several are
 * side by side and labelled, with the edges of ramps in orange (up) and purple (down). */
#pragma once
#include "service/cli/canvas.h"
#include "service/cli/scene.h"

/* `colours`, unless it is NULL, has a colour for each cell, which free cells take.
 * False after complaining. */
bool yard_picture_write(const char *path, const yard_scene *scene, const yard_colour *colours);

/* A bright colour from a wheel, on which 1 is a whole turn. */
yard_colour yard_colour_of_turn(double turn);
