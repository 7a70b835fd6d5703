#include <stdlib.h>

#include "maps/formats/movingai.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yard_map map;
    yard_map_error error;
    if (yard_movingai_parse((const char *)data, size, &map, &error) == YARD_OK
            ? map.terrain[map.width * map.height - 1] > 1
            : !error.cause[0])
        abort();
    yard_map_free(&map);
    return 0;
}
