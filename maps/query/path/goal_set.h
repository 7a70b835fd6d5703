/* Turns what a path query asks for into the cells where its path may end. */
#pragma once
#include "maps/query/goal/places.h"
#include "maps/query/path/types.h"
#include "maps/query/path_scratch.h"

/* Sets `goals` to cells that can be reached from `from`, a free cell, among which is the
 * best place to end. `places` has been begun. `turn` is NULL unless the move is of one turn.
 * Answers as yard_path_find does. */
YARD_MUST_USE yard_status yard_goal_set_find(yard_path_goals *goals, yard_places *places,
                                             bool partial, yard_turn *turn, yard_cell from,
                                             yard_stop stop);

/* Notes which of those cells a path ends on, and returns the index of the query's goal there. */
size_t yard_goal_set_end(yard_path_goals *goals, yard_places *places, yard_cell end,
                         yard_stop stop);
