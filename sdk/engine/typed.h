/* What the calls with no JSON share. Each copies its public struct into the struct of the op's
 * option table, and runs the job with yard_handle_open. */
#pragma once
#include "sdk/engine/units.h"

_Static_assert((int)YARD_ANSWER_STUCK == PATHYARD_STUCK, "they are cast to each other");

/* For a number whose 0 is a value. */
static inline double yard_given(double number, double default_value)
{
    return number == PATHYARD_DEFAULT ? default_value : number == PATHYARD_ZERO ? 0 : number;
}

/* For a number whose 0 asks for the default. */
static inline double yard_given_or(double number, double default_value)
{
    return number == 0 ? default_value : yard_given(number, default_value);
}

static inline bool yard_is_given(double number)
{
    return number != 0 && number != PATHYARD_DEFAULT;
}

/* None of a list that is NULL or too long, which the table's check then refuses. */
static inline size_t yard_items_to_copy(const void *items, size_t count, size_t max)
{
    return items && count <= max ? count : 0;
}

/* Any floor that no world has is out of bounds, as in JSON. */
static inline yard_absolute_cell yard_cell_on(pathyard_cell cell, int32_t floor)
{
    return (yard_absolute_cell){cell.x, cell.y,
                                floor >= 0 && floor < YARD_MAX_FLOORS ? floor : YARD_MAX_FLOORS};
}
