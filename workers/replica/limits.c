#include "workers/replica/limits.h"

#include "maps/world/snapshot.h"

// clang-format off
#define LIMIT(name, low, initial, high, help) \
    {#name, YARD_OPTION_INTEGER, YARD_MEMBER(yard_limits, name), help, low, high, \
     .default_value = (initial)}

const yard_option_row yard_limit_rows[] = {
    LIMIT(level, 1, 1, INT32_MAX, "the feature level that every worker must have"),
    LIMIT(max_worlds, 0, 1000000, INT32_MAX, "how many worlds there may be"),
    LIMIT(max_side, 1, YARD_MAX_SIDE, YARD_MAX_SIDE, "the longest side of a new world"),
    LIMIT(max_edit_bytes, 1, YARD_MAX_EDIT_BYTES, YARD_MAX_EDIT_BYTES, "the largest edit"),
    LIMIT(max_changes, 0, 100000, YARD_MAX_BODY_VALUES, "how many changes an edit may have"),
    LIMIT(history_ms, 0, 60000, INT32_MAX, "how long old versions and `once` tokens are kept"),
    LIMIT(history_bytes, 0, 256 << 20, 0x1p40, "about how much memory old versions may take"),
    LIMIT(field_bytes, 0, 512 << 20, 0x1p40, "how much all stored flow fields may take"),
    LIMIT(field_ttl_ms, 100, 30000, INT32_MAX, "how long a stored flow field lasts"),
};
// clang-format on

static const yard_option_row *const rows_end = yard_limit_rows + YARD_COUNT_OF(yard_limit_rows);

static int64_t *limit_at(const yard_limits *limits, const yard_option_row *row)
{
    return (int64_t *)(void *)((char *)limits + row->value.offset);
}

yard_limits yard_limits_default(void)
{
    yard_limits limits = {0};
    yard_table_init(&(yard_option_table){YARD_ROWS(yard_limit_rows)}, &limits);
    return limits;
}

yard_limits yard_limits_widest(void)
{
    yard_limits limits = {0};
    for (const yard_option_row *row = yard_limit_rows; row < rows_end; row++)
        *limit_at(&limits, row) = (int64_t)row->max;
    return limits;
}

bool yard_limits_read(const yard_json *object, yard_limits *limits)
{
    for (const yard_option_row *row = yard_limit_rows; row < rows_end; row++)
        if (!yard_json_integer(yard_json_at(object, row->name), (int64_t)row->min,
                               (int64_t)row->max, limit_at(limits, row)))
            return false;
    return true;
}

void yard_add_limits(yard_text *text, const yard_limits *limits)
{
    yard_begin_object(text, "limits");
    for (const yard_option_row *row = yard_limit_rows; row < rows_end; row++)
        yard_add_integer(text, row->name, *limit_at(limits, row));
    yard_end_object(text);
}
