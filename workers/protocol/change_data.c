#include "workers/protocol/change_data.h"

#include <string.h>

bool yard_change_data_or_integer(yard_json value, int64_t max, yard_change *change,
                                 int64_t *integer)
{
    if (!json_is_string(value.value))
        return yard_json_integer(value, 0, max, integer);
    change->takes_data = true;
    if (strcmp(json_string_value(value.value), "data") != 0)
        return yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected a whole number from 0 to %d, or \"data\"", (int)max);
    return json_object_get(value.parent->value, "rect") ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "\"data\" needs a rect as the shape");
}

bool yard_change_data_share(yard_change *changes, size_t count, yard_bytes data, yard_fault *fault)
{
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        if (!changes[i].takes_data)
            continue;
        yard_rect rect = changes[i].shape.rect;
        size_t size = (size_t)rect.width * (size_t)rect.height;
        if (size > data.size - taken)
            return yard_refuse(fault, YARD_BAD_REQUEST,
                               "data: changes[%zu].%s takes %zu bytes, for %d x %d cells, but %zu "
                               "are left for it",
                               i, changes[i].action == YARD_PAINT ? "terrain" : "penalty", size,
                               rect.width, rect.height, data.size - taken);
        changes[i].data = size ? (const uint8_t *)data.at + taken : NULL;
        taken += size;
    }
    return taken == data.size ||
           yard_refuse(fault, YARD_BAD_REQUEST,
                       "data: %zu bytes are left over after the %zu that the changes take",
                       data.size - taken, taken);
}
