/* The classes that a map's Tiled project defines. Tiled saves in a map only the members that differ
 * from their class's defaults. The project is read when a class is first asked for. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Fills tiled->classes, unless that is done. The project is the legend's, or else the one in the
 * nearest folder at or above the map. */
bool yard_project_open(yard_tiled *tiled);
