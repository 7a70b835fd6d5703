/* Reading JSON that may lack what is asked for. */
#pragma once
#include <jansson.h>
#include <string.h>

#include "maps/base/geometry.h"
#include <pathyard/client.h>

/* "" if there is no such string. */
static inline const char *yard_text_in(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static inline bool yard_text_in_is(const json_t *object, const char *name, const char *text)
{
    return strcmp(yard_text_in(object, name), text) == 0;
}

static inline int32_t yard_integer_at(const json_t *list, size_t index)
{
    return (int32_t)json_integer_value(json_array_get(list, index));
}

static inline pathyard_cell yard_cell_in(const json_t *pair)
{
    return (pathyard_cell){yard_integer_at(pair, 0), yard_integer_at(pair, 1)};
}

static inline yard_rect yard_region_in(const json_t *object)
{
    const json_t *list = json_object_get(object, "region");
    return (yard_rect){yard_integer_at(list, 0), yard_integer_at(list, 1), yard_integer_at(list, 2),
                       yard_integer_at(list, 3)};
}
