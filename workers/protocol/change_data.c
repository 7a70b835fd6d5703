#include "workers/protocol/change_data.h"

#include <math.h>

static bool says_data(yard_json value)
{
    return yard_value_says(value.value, "data");
}

static bool check_has_rect(yard_json value)
{
    return yard_value_at(value.parent->value, "rect") ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "\"data\" needs a rect as the shape");
}

bool yard_change_data_or_integer(yard_json value, int64_t max, yard_change *change,
                                 int64_t *integer)
{
    if (!yard_value_is(value.value, YARD_VALUE_STRING))
        return yard_json_integer(value, 0, max, integer);
    change->takes_data = true;
    return says_data(value)
               ? check_has_rect(value)
               : yard_json_refuse(value, YARD_BAD_REQUEST,
                                  "expected a whole number from 0 to %d, or \"data\"", (int)max);
}

bool yard_change_data_or_height(yard_json value, yard_change *change)
{
    change->takes_heights = says_data(value);
    if (change->takes_heights)
        return check_has_rect(value);
    const double height = yard_value_is_number(value.value) ? yard_value_number(value.value) : NAN;
    if (!yard_value_is(value.value, YARD_VALUE_NULL) && !(fabs(height) <= YARD_MAX_OFFSET))
        return yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected a number within %g of 0, null or \"data\"",
                                YARD_MAX_OFFSET);
    change->height = (float)height;
    return true;
}

/* Takes some bytes for each cell of the change's rect off the front of *data. */
static bool take(yard_bytes *data, const yard_change *changes, size_t index, const char *field,
                 size_t cell_bytes, const uint8_t **taken, yard_fault *fault)
{
    const yard_rect rect = changes[index].shape.rect;
    const size_t size = (size_t)rect.width * (size_t)rect.height * cell_bytes;
    if (size > data->size)
        return yard_refuse(fault, YARD_BAD_REQUEST,
                           "data: changes[%zu].%s takes %zu bytes, for %d x %d cells, but %zu "
                           "are left for it",
                           index, field, size, rect.width, rect.height, data->size);
    *taken = size ? (const uint8_t *)data->at : NULL;
    if (size)
        *data = (yard_bytes){data->at + size, data->size - size};
    return true;
}

bool yard_change_data_share(yard_change *changes, size_t count, yard_bytes data, yard_fault *fault)
{
    yard_bytes left = data;
    for (size_t i = 0; i < count; i++) {
        yard_change *change = &changes[i];
        const char *field = change->action == YARD_PAINT ? "terrain" : "penalty";
        if ((change->takes_data && !take(&left, changes, i, field, 1, &change->data, fault)) ||
            (change->takes_heights &&
             !take(&left, changes, i, "height", YARD_HEIGHT_BYTES, &change->height_data, fault)))
            return false;
    }
    return left.size == 0 ||
           yard_refuse(fault, YARD_BAD_REQUEST,
                       "data: %zu bytes are left over after the %zu that the changes take",
                       left.size, data.size - left.size);
}
