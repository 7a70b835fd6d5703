/* The classes that a map's Tiled project defines. Tiled saves in a map only the members that differ
 * from their class's defaults. The project is read when a class is first asked for. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Sets *members to the class's list of properties, which `tiled` owns, or to NULL if the class is
 * not defined. The project is the legend's, or else the one in the nearest folder at or above the
 * map. */
bool yard_project_find_class(yard_tiled *tiled, const char *name, const json_t **members);
