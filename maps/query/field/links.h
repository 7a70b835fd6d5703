/* Links in a fast field. A backward Dijkstra search over the link edges finds those that beat
 * walking, and the entry of each becomes a seed of the potentials. */
#pragma once
#include "maps/hierarchy/link_graph.h"
#include "maps/query/field/potentials.h"

/* Takes potentials that are solved for walking alone, and answers as yard_potentials_solve does. */
YARD_MUST_USE yard_status yard_potentials_add_links(yard_potentials *potentials,
                                                    yard_link_graph *graph, yard_sweeping *sweeping,
                                                    yard_stop stop, yard_link_edge_list *taken);
