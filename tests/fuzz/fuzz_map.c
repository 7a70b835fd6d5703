#include <stdlib.h>

#include "maps/base/array.h"
#include "maps/formats/map.h"

/* Each input is read with each set of flags, as most of a reader runs only with a legend. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yard_flag tiled[] = {{"shapes", "true"}, {"property", "cost=value"}};
    yard_flag staggered[] = {{"grid", "square"}, {"cover", "centre"}};
    yard_flag rows[] = {{"default", "2"}, {"pad", "0"}};
    yard_flag values[] = {{"default", "value"}, {"value", "1=5"}};
    const yard_map_flags sets[] = {{0},       {tiled, 2},  {staggered, 2}, {rows, 2},
                                   {rows, 1}, {values, 1}, {values + 1, 1}};
    for (size_t i = 0; i < YARD_COUNT_OF(sets); i++) {
        yard_map map;
        yard_map_error error;
        if (yard_map_parse(data, size, sets[i], &map, &error)
                ? !map.exported && (!map.terrain || map.width < 1)
                : !error.cause[0])
            abort();
        yard_map_free(&map);
    }
    return 0;
}
