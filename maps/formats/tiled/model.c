#include "maps/formats/tiled/model.h"

enum { MAX_LISTED_CELLS = 1 << 21 };

bool yard_tiled_spend(yard_tiled *tiled, uint64_t steps)
{
    return yard_reading_spend(tiled->in, &tiled->work, steps);
}

bool yard_tiled_list_cells(yard_tiled *tiled, size_t count)
{
    tiled->listed_cells += count;
    return tiled->listed_cells <= MAX_LISTED_CELLS ||
           YARD_REFUSE(tiled->in, 0,
                       "objects other than rectangles cover over the limit of %d cells; paint the "
                       "large ones as tiles",
                       MAX_LISTED_CELLS);
}
