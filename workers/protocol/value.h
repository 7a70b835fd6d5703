/* A parsed JSON document. It is one block of memory that begins with its outermost value, so a
 * request of a million numbers takes one allocation. The accessors accept NULL for a value that is
 * absent, and give 0 or NULL for one of another type. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    YARD_VALUE_NULL,
    YARD_VALUE_FLAG,
    YARD_VALUE_INTEGER, /* written with no point and no exponent */
    YARD_VALUE_REAL,
    YARD_VALUE_STRING,
    YARD_VALUE_LIST,
    YARD_VALUE_OBJECT,
} yard_value_type;

typedef struct yard_value {
    yard_value_type type;
    uint32_t size; /* a string's bytes, a list's items or an object's fields */
    union {
        int64_t integer; /* or a flag */
        double real;
        const char *string;             /* followed by a NUL */
        const struct yard_value *items; /* an object has each key and then its value */
    };
} yard_value;

static inline bool yard_value_is(const yard_value *value, yard_value_type type)
{
    return value && value->type == type;
}

static inline bool yard_value_is_number(const yard_value *value)
{
    return yard_value_is(value, YARD_VALUE_REAL) || yard_value_is(value, YARD_VALUE_INTEGER);
}

static inline double yard_value_number(const yard_value *value)
{
    if (yard_value_is(value, YARD_VALUE_REAL))
        return value->real;
    return yard_value_is(value, YARD_VALUE_INTEGER) ? (double)value->integer : 0;
}

static inline const char *yard_value_string(const yard_value *value)
{
    return yard_value_is(value, YARD_VALUE_STRING) ? value->string : NULL;
}

static inline size_t yard_value_string_size(const yard_value *value)
{
    return yard_value_is(value, YARD_VALUE_STRING) ? value->size : 0;
}

static inline bool yard_value_says(const yard_value *value, const char *word)
{
    return yard_value_is(value, YARD_VALUE_STRING) && strcmp(value->string, word) == 0;
}

static inline size_t yard_value_count(const yard_value *list)
{
    return list && list->type == YARD_VALUE_LIST ? list->size : 0;
}

static inline const yard_value *yard_value_item(const yard_value *list, size_t index)
{
    return index < yard_value_count(list) ? &list->items[index] : NULL;
}

/* These two are for an object that has more than `index` fields. */
static inline const char *yard_value_key(const yard_value *object, size_t index)
{
    return object->items[2 * index].string;
}

static inline const yard_value *yard_value_field(const yard_value *object, size_t index)
{
    return &object->items[2 * index + 1];
}

static inline const yard_value *yard_value_at(const yard_value *object, const char *key)
{
    for (size_t i = 0; yard_value_is(object, YARD_VALUE_OBJECT) && i < object->size; i++)
        if (yard_value_key(object, i)[0] == key[0] && strcmp(yard_value_key(object, i), key) == 0)
            return yard_value_field(object, i);
    return NULL;
}
