/* The links that the hierarchy includes, in a fast field. The potentials count them already, so all
 * that is left is to say where they are taken. */
#pragma once
#include "maps/query/field/dense.h"
#include "maps/query/field/potentials.h"

/* Adds to `taken`, which has the link graph's edges in order, and keeps that order. It may solve
 * the potentials again, and answers as that does. */
YARD_MUST_USE yard_status yard_potentials_list_short_links(yard_potentials *potentials,
                                                           const yard_hierarchy *hierarchy,
                                                           yard_sweeping *sweeping, yard_stop stop,
                                                           yard_link_edge_list *taken);
