/* Readers for the published benchmark files that tests and benchmarks take as the truth. */
#pragma once
#include <glob.h>

#include "tests/support/grid.h"

typedef struct {
    yard_absolute_cell from, to;
    double length; /* negative if there is no path */
    int patch;     /* in a dynamic scenario, a patch to lay at `from` instead; else -1 */
} scenario_step;

typedef struct {
    char name[128];
    grid map; /* at the start */
    scenario_step *steps;
    size_t step_count;
    grid *patches;
    size_t patch_count;
} scenario;

/* The files that match `pattern` in a folder, in order. Release them with globfree. */
glob_t scenario_files(const char *folder, const char *pattern);

/* From Moving AI's NAME.map.scen, with NAME.map beside it. */
scenario scenario_read(const char *path);

/* From the Grid-based Path Planning Competition's NAME.scen, with NAME.patch beside it. */
scenario scenario_read_dynamic(const char *path);

void scenario_destroy(scenario *loaded);

/* Moves the map and its queries: mirrored in x, y or the diagonal by bits 0 to 2 of `mirrors`,
 * then set `margin` blocked cells from the top-left corner. */
void scenario_transform(scenario *loaded, unsigned mirrors, yard_absolute_cell margin);

/* Whether a cost equals a published length, to the digits that were published. */
bool scenario_length_matches(double published, double cost);
