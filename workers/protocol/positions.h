/* The positions and lengths of a change in world coordinates. An edit is read before its world is
 * known, so they are kept as they were given, and turned into cells each time that it is applied.
 * Workers replay stored edits, so these conversions must never change. */
#pragma once
#include "maps/world/pace.h"
#include "maps/world/snapshot.h"
#include "workers/protocol/json.h"

/* Bounds every number of a change in world coordinates. */
#define YARD_MAX_POSITION 1e15

/* As it was written: what a third number means depends on the world. */
typedef struct {
    double numbers[3];
    bool has_third;
} yard_given_position;

/* In the game's units. The caller frees `points` whether or not reading succeeds. */
typedef struct yard_positions {
    bool is_in_world; /* if not, the change is complete without these */
    bool has_length, has_floor, has_edges;
    double length;               /* a circle's or a profile's radius, or a link's cost */
    const char *field;           /* static: the one that holds `points`; NULL if there is none */
    yard_given_position *points; /* a rect's are its corner and its size */
    size_t count;
    yard_given_position from, to; /* a link's */
} yard_positions;

bool yard_given_position_read(yard_json value, yard_given_position *position);

/* The value's key is rect, cells, circle, line, polygon or edges. Also sets the shape's kind. */
bool yard_positions_read(yard_json value, yard_positions *positions, yard_shape *shape);

/* A link's cost or a profile's radius, as traits->kind says. In cells it goes into the traits. */
bool yard_length_read(yard_json value, yard_positions *positions, yard_traits *traits);

/* Puts one that was read in the game's units into the traits. */
bool yard_length_convert(const yard_positions *given, double cell_size, const yard_json *change,
                         yard_traits *traits);

/* What the conversions of one edit's changes share. */
typedef struct {
    const yard_snapshot *world;
    bool has_stale_heights; /* an earlier change sets some, so no height can give a floor */
    uint64_t work;          /* of finding the ground that shapes cover */
    yard_pace pace;
} yard_edit_conversion;

/* Completes a copy of the change for this world. `place` names the change in a refusal. Whether or
 * not this succeeds, the copy then owns its points, its outline and a reference to its feature. */
bool yard_positions_convert(const yard_positions *positions, yard_edit_conversion *edit,
                            const yard_json *place, yard_change *change);
