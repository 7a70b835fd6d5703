/* Links in a fast field. The entry of each that is worth taking becomes a seed of the portal
 * potentials. */
#pragma once
#include "maps/query/field/potentials.h"

/* Takes a portal potentials that is solved for walking alone, and answers as yard_potentials_solve
 * does. */
YARD_MUST_USE yard_status yard_shortcuts_add(yard_potentials *potentials, const yard_nav_data *nav,
                                             yard_searcher *searcher, yard_link_edge_list *taken);
