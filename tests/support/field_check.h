/* Judges flow fields by following them over a plain grid. */
#pragma once
#include "maps/query/field/field.h"
#include "tests/support/rig.h"

/* A region of a field that is known to exist, which the caller frees. */
uint8_t *field_cells(yard_field_cache *cache, rig *engine, const yard_field_query *query,
                     yard_rect region);

/* For each cell, the cost of following a whole direction field to its end: infinite where it says
 * that there is no way, and NaN where it takes an illegal step or circles. The caller frees it. */
double *follow_directions(const grid *map, const uint8_t *directions);

/* Sets where a direction leads from a cell, and returns the step's cost: infinite if it is illegal.
 */
typedef double step_rule(const void *context, yard_absolute_cell from, uint8_t direction,
                         yard_absolute_cell *to);

/* As follow_directions, by other rules than the plain grid's. It writes a cost for each cell. */
void follow_directions_by(step_rule *step, const void *context, const grid *map,
                          const uint8_t *directions, double *costs);

/* Moves a unit from a point in small steps along a whole heading field. Returns the cost of its way
 * to a goal, or NaN if it entered a wall or did not arrive. */
double follow_headings(const grid *map, const uint8_t *headings, double x, double y);
