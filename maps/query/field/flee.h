/* A field that leads away from threats. Every free cell that is far enough is a goal, so it stores
 * only the near ones. It is the same in either mode. */
#pragma once
#include "maps/query/field/goals.h"
#include "maps/query/field/pages.h"

/* YARD_OUT_OF_BOUNDS if a threat is outside the world, and YARD_GOAL_BLOCKED if the field would
 * have no goal. */
YARD_MUST_USE yard_status yard_flee_field_check(const yard_nav_grid *nav,
                                                const yard_field_query *query, yard_stop stop);

/* Answers as that does. Lists the link edges that it takes; their cells are left to be marked.
 * Clear the pages either way. */
YARD_MUST_USE yard_status yard_flee_field_solve(yard_field_pages *pages, const yard_nav_grid *nav,
                                                const yard_field_query *query, yard_stop stop,
                                                yard_link_edge_list *taken);
