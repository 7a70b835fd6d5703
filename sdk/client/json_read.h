/* Reading JSON that may lack what is asked for. */
#pragma once
#include <jansson.h>
#include <string.h>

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

/* The two numbers from `first` on. */
static inline pathyard_cell yard_pair_in(const json_t *list, size_t first)
{
    return (pathyard_cell){(int32_t)json_integer_value(json_array_get(list, first)),
                           (int32_t)json_integer_value(json_array_get(list, first + 1))};
}
