/* Links in a fast field. The entry of each that is worth taking becomes a seed of the portal
 * potentials. */
#pragma once
#include "maps/hierarchy/link_graph.h"
#include "maps/query/field/potentials.h"

/* Takes a portal potentials that is solved for walking alone, and answers as yard_potentials_solve
 * does. */
YARD_MUST_USE yard_status yard_shortcuts_add(yard_potentials *potentials,
                                             yard_link_graph *link_graph, yard_sweeping *sweeping,
                                             yard_stop stop, yard_link_edge_list *taken);
