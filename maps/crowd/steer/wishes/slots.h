/* Slots: places to stand that pack a destination. Agents that each stopped where they first came
 * into it would fill three quarters of its rim, and wall off the rest. Slots lie in layers from the
 * rim inwards, as many as their agents need, and the widest agents have the outermost. They depend
 * on nothing that changes as agents arrive. */
#pragma once
#include "maps/crowd/steer/routes/destination.h"

typedef struct {
    yard_point point; /* local, on its floor */
    double radius;
    double along;   /* the length of the line through all of its plan's slots up to it */
    uint32_t layer; /* 0 on the rim */
    bool is_taken;
} yard_slot;

typedef YARD_ARRAY(yard_slot) yard_slot_list;

/* An agent is on its slot within this share of its radius. */
#define YARD_SLOT_TOLERANCE 0.01

/* For a scan of a plan's slots, forwards (1) or backwards (-1), with `left` still to come. Returns
 * how many of the next are sure to be less than `distance` from this one. If it is that much too
 * far from a point, so are they. */
static inline size_t yard_slots_to_skip(const yard_slot *slot, ptrdiff_t direction, size_t left,
                                        double distance)
{
    size_t count = 0;
    for (size_t next = 1; next <= left && fabs(slot[direction * (ptrdiff_t)next].along -
                                               slot->along) < distance - YARD_POINT_ROUNDING;
         next *= 2)
        count = next;
    return count;
}

/* Appends slots for agents with these radii, which are in descending order; or none if the rim has
 * room to spare for them all. The space has only agents that never move. For an area the guide is
 * aimed at it. */
YARD_MUST_USE yard_status yard_slots_plan(const yard_free_space *fixed,
                                          const yard_destination *destination, yard_guide *guide,
                                          const double *radii, size_t count, yard_slot_list *slots);
