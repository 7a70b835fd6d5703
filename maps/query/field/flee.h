/* A field that leads away from threats. Every free cell that is far enough is a goal, so it stores
 * only the near ones. It is the same in either mode. */
#pragma once
#include "maps/query/field/links.h"
#include "maps/query/field/types.h"
#include "maps/query/flee/threats.h"

/* A zeroed one is empty. */
typedef struct {
    yard_cell_set near;
    uint8_t *cells; /* a tile of values for each group of `near`; NULL until it is solved */
} yard_flee_field;

/* YARD_OUT_OF_BOUNDS if a threat is outside the world, and YARD_GOAL_BLOCKED if the field would
 * have no goal. */
YARD_MUST_USE yard_status yard_flee_field_check(const yard_nav_grid *nav,
                                                const yard_field_query *query, yard_stop stop);

/* Answers as that does. Lists the link edges that it takes; their cells are left to be marked.
 * Clear it either way. */
YARD_MUST_USE yard_status yard_flee_field_solve(yard_flee_field *field, const yard_nav_grid *nav,
                                                const yard_field_query *query, yard_stop stop,
                                                yard_link_edge_list *taken);
void yard_flee_field_clear(yard_flee_field *field);

size_t yard_flee_field_bytes(const yard_flee_field *field, yard_field_format format);

/* Writes the values of one row of cells inside the world. */
void yard_flee_field_read(const yard_flee_field *field, const yard_nav_grid *nav,
                          yard_field_format format, yard_rect row, uint8_t *cells);
