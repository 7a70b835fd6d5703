/* For options.c: reading rows in world coordinates, and the access to lists and integers
 * that both need. */
#pragma once
#include <string.h>

#include "workers/protocol/option_row.h"

#define YARD_ABOVE_ANY_PATH 1e12

/* Copied, since the member may be a pointer to any type. */
static inline char *yard_member_list(void *target, yard_struct_member member)
{
    char *items;
    memcpy(&items, yard_member_of(target, member), sizeof items);
    return items;
}

static inline void yard_member_set_integer(void *target, yard_struct_member member, int64_t number)
{
    void *at = yard_member_of(target, member);
    if (member.size == sizeof(uint8_t))
        *(uint8_t *)at = (uint8_t)number;
    else if (member.size == sizeof(int32_t))
        *(int32_t *)at = (int32_t)number;
    else
        *(int64_t *)at = number;
}

static inline int64_t yard_member_integer(void *target, yard_struct_member member)
{
    const void *at = yard_member_of(target, member);
    if (member.size == sizeof(uint8_t))
        return *(const uint8_t *)at;
    return member.size == sizeof(int32_t) ? *(const int32_t *)at : *(const int64_t *)at;
}

static inline bool yard_row_has_floor(const yard_option_row *row)
{
    return row->value.size == sizeof(yard_absolute_point);
}

/* These two are for world coordinates. The first reads a cell, or one of a list. The second reads
 * and checks any other row that has a unit; with no value, it checks what the member holds. */
bool yard_row_read_position(const yard_option_row *row, yard_json value, void *target,
                            size_t index);
bool yard_row_take_measure(const yard_option_row *row, yard_json value, void *target);
