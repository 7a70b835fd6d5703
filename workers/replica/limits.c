#include "workers/replica/limits.h"

#include "maps/base/array.h"
#include "maps/world/snapshot.h"

#define LIMIT(name) #name, offsetof(yard_limits, name)

static const struct {
    const char *name;
    size_t offset;
    int64_t min, default_value, max;
} table[] = {
    {LIMIT(level), 1, 1, INT32_MAX},
    {LIMIT(max_worlds), 0, 1000000, INT32_MAX},
    {LIMIT(max_side), 1, YARD_MAX_SIDE, YARD_MAX_SIDE},
    {LIMIT(max_edit_bytes), 1, YARD_MAX_EDIT_BYTES, YARD_MAX_EDIT_BYTES},
    {LIMIT(max_changes), 0, 100000, YARD_MAX_BODY_VALUES},
    {LIMIT(history_ms), 0, 60000, INT32_MAX},
    {LIMIT(history_bytes), 0, 256 << 20, INT64_C(1) << 40},
    {LIMIT(field_bytes), 0, 512 << 20, INT64_C(1) << 40},
    {LIMIT(field_ttl_ms), 100, 30000, INT32_MAX},
};

static int64_t *limit_at(const yard_limits *limits, size_t row)
{
    return (int64_t *)(void *)((char *)limits + table[row].offset);
}

yard_limits yard_limits_default(void)
{
    yard_limits limits = {0};
    for (size_t row = 0; row < YARD_COUNT_OF(table); row++)
        *limit_at(&limits, row) = table[row].default_value;
    return limits;
}

yard_limits yard_limits_widest(void)
{
    yard_limits limits = {0};
    for (size_t row = 0; row < YARD_COUNT_OF(table); row++)
        *limit_at(&limits, row) = table[row].max;
    return limits;
}

bool yard_limits_read(const yard_json *object, yard_limits *limits)
{
    for (size_t row = 0; row < YARD_COUNT_OF(table); row++)
        if (!yard_json_integer(yard_json_at(object, table[row].name), table[row].min,
                               table[row].max, limit_at(limits, row)))
            return false;
    return true;
}

json_t *yard_limits_as_json(const yard_limits *limits)
{
    json_t *object = json_object();
    for (size_t row = 0; object && row < YARD_COUNT_OF(table); row++) {
        if (json_object_set_new(object, table[row].name, json_integer(*limit_at(limits, row)))) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}
