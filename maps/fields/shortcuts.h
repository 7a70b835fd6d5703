/* Links in a fast field. The entry of each that is worth taking becomes a spring of the relief. */
#pragma once
#include "maps/fields/relief.h"

/* Takes a relief that is solved for walking alone, and answers as yard_relief_solve does. */
YARD_MUST_USE yard_status yard_shortcuts_add(yard_relief *relief, const yard_nav_data *nav,
                                             yard_searcher *searcher, yard_link_edge_list *taken);
