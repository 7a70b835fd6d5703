/* World coordinates in the calls with no JSON. A call fills its structs with the caller's numbers,
 * and these convert them by the rows of the op's tables. They are used between yard_handle_begin
 * and yard_handle_end, and in cells they convert nothing. Those that return false have set the
 * engine's error. */
#pragma once
#include "sdk/engine/handle.h"

/* As yard_table_init, but in the call's units. */
void yard_handle_defaults(pathyard_engine *engine, const yard_option_table *table, void *target);

/* Converts the lengths and vectors of the table's own rows. */
bool yard_handle_convert(pathyard_engine *engine, const yard_option_table *table, void *target);

/* A caller's positions: points, with floors unless they are all on floor 0, or else points that
 * have heights. */
typedef struct {
    const pathyard_point *points;
    const int32_t *floors;
    const pathyard_point_3d *points_3d;
    size_t count;
} yard_typed_positions;

/* Sets the row of a position, a cell or a list of cells. In world coordinates only. */
bool yard_handle_place(pathyard_engine *engine, const yard_option_row *row, void *target,
                       yard_typed_positions given);

static inline pathyard_point_3d yard_point_3d_out(yard_up up, yard_world_position position)
{
    double numbers[3];
    yard_position_numbers(up, position, numbers);
    return (pathyard_point_3d){numbers[0], numbers[1], numbers[2]};
}
