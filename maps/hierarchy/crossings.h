/* Finds where cheap ways cross a border, by trying trips over the two tiles beside it. It is a
 * facility location problem, solved by greedy additions and swaps. */
#pragma once
#include "maps/hierarchy/perimeter.h"

/* A bit for each of the few positions along the border that spare those trips nearly all detours.
 * Ground that no trip passes gets none. */
uint64_t yard_crossings_find(const yard_border_strip strips[2], const yard_perimeter perimeters[2]);
