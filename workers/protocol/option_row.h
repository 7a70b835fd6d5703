/* One row of an option table (options.h): a field of a request. */
#pragma once
#include <stddef.h>

#include "workers/protocol/json.h"

/* Each comment gives the member's type, and what `min` and `max` bound. */
typedef enum {
    YARD_OPTION_TAG,           /* none: it is the `op` or `do` that holds the table's name */
    YARD_OPTION_FLAG,          /* bool, or any integer */
    YARD_OPTION_CHOICE,        /* an enum or any integer: the index in `choices` */
    YARD_OPTION_INTEGER,       /* uint8_t, int32_t, uint32_t, int64_t or size_t; its value */
    YARD_OPTION_NUMBER,        /* double; its value */
    YARD_OPTION_BUDGET,        /* double: a cost of 0 or more */
    YARD_OPTION_SEED,          /* uint64_t: any integer */
    YARD_OPTION_NAME,          /* yard_name */
    YARD_OPTION_NAME_OR_EMPTY, /* yard_name */
    YARD_OPTION_NEW_NAME,      /* const char *, allocated */
    YARD_OPTION_ID,            /* yard_id */
    YARD_OPTION_CELL,          /* yard_absolute_cell */
    YARD_OPTION_POINT,         /* yard_point; `max` bounds the magnitude of x and y */
    YARD_OPTION_RECT,          /* yard_rect */
    YARD_OPTION_CELLS, /* yard_absolute_cell *, allocated; their number, of which `min` is 0 or 1 */
    YARD_OPTION_NUMBERS, /* double *, allocated; their values. There are at most `max_count`. */
    YARD_OPTION_OBJECTS, /* an allocated array of what `items` describes; `max` of them */
    YARD_OPTION_CUSTOM,  /* whatever `read` makes of it */
} yard_option_type;

/* What a row's value means in world coordinates. It is converted as it is read, so its member,
 * range and default are always in cells. */
typedef enum {
    YARD_UNIT_NONE,   /* it is not converted; but a cell or rectangle is what lies under it */
    YARD_UNIT_LENGTH, /* a distance, speed or cost, or a vector; an integer is rounded */
    /* A point is a position, and has a floor if its member is a yard_absolute_point. A cell or
     * rectangle is where a unit's centre is: it is listed in the world's `unplaced` for the job to
     * set, so the struct must stay in place. */
    YARD_UNIT_POSITION,
} yard_option_unit;

/* A member of the table's struct. A size of 0 means none. */
typedef struct {
    uint32_t offset, size;
} yard_struct_member;

// clang-format off
#define YARD_MEMBER(type, member) {offsetof(type, member), sizeof(__typeof__(((type *)0)->member))}
// clang-format on

static inline void *yard_member_of(void *target, yard_struct_member member)
{
    return (char *)target + member.offset;
}

typedef struct yard_option_table yard_option_table;

typedef struct yard_option_row {
    const char *name;
    yard_option_type type;
    yard_struct_member value;
    const char *help; /* a phrase in lower case, with no range or default */
    double min, max;
    /* Of a flag, choice, integer or number. For "not given", an integer's may be outside the
     * range, and a number's may be -INFINITY. */
    double default_value;
    bool required;
    const char *choices;      /* words separated by single spaces */
    const char *argument;     /* what the command line's help calls the value */
    yard_struct_member given; /* a bool, which is set if the field is there */

    yard_struct_member count; /* a list's size_t */
    size_t max_count;
    bool takes_lone_cell; /* as a list of one */
    const yard_option_table *items;
    yard_struct_member model; /* each item starts as a copy of this, in place of its defaults */

    /* These matter only in world coordinates. */
    yard_option_unit unit;
    int world_default; /* of a choice, if it is not 0 */
    /* A yard_absolute_point that keeps a cell's position in the plane; for a list, an allocated
     * array. */
    yard_struct_member point;
    yard_struct_member unit_size; /* an int32_t: unless it is 0, in place of the profile's */
    yard_struct_member is_spot;   /* a bool: if true, no unit need fit at the position */

    /* Replaces the type's reader, and gets the whole struct. Called only if the field is there. */
    bool (*read)(yard_json value, void *target);
    const char *definition; /* replaces the type's schema by one in tests/schema/rules.json */
} yard_option_row;

/* Sets a cell row's members from a position, as reading does; `index` is its place in a list, whose
 * arrays must be there. False if memory ran out. */
bool yard_row_set_position(const yard_option_row *row, yard_world_units *world, void *target,
                           size_t index, yard_world_position position);
