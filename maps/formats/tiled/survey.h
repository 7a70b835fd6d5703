/* Looks through a Tiled map for what the legend could name. */
#pragma once
#include "maps/formats/tiled/model.h"

/* Both need tiled->layers. Each refusal lists what the map has. */

/* Refuses a map of which nothing says what blocks. */
bool yard_survey_check_something_blocks(yard_tiled *tiled, const yard_listing *layer_paths);

/* Refuses the legend's properties that nothing has, and `shapes` if no tile has any. */
bool yard_survey_check_legend(yard_tiled *tiled);
