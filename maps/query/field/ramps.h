/* Where a unit that follows a field changes floor. It depends on the navigation grid alone, so one
 * list serves every field of a job. */
#pragma once
#include "maps/cache/nav_data.h"

typedef struct {
    uint32_t index;     /* of the cell, among those that were asked for */
    uint8_t directions; /* a bit for each step from it that is allowed and ends on `floor` */
    uint8_t floor;
} yard_field_ramp;

typedef YARD_ARRAY(yard_field_ramp) yard_field_ramp_list;

/* These append in order of index and floor, and return false if they are stopped or memory ran out.
 * A region lies inside the world, and its cells are counted row by row. */
bool yard_field_ramps_in(yard_field_ramp_list *ramps, const yard_nav_data *data, yard_rect region,
                         int32_t floor, yard_stop stop);
bool yard_field_ramps_at(yard_field_ramp_list *ramps, const yard_nav_data *data,
                         const yard_absolute_cell *cells, size_t count, yard_stop stop);
