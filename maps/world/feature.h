/* The named things of a world: areas, fences, ramps, links and profiles. */
#pragma once
#include <stdatomic.h>

#include "maps/base/geometry.h"
#include "maps/base/hash.h"

enum {
    YARD_TERRAINS = 256,
    /* Of a cell, penalties included. Any way through a tile then fits a label of kernels.h. */
    YARD_MAX_COST = 10000,
    YARD_MAX_LINK_COST = 1000000,
    YARD_MAX_LINKS = 4096,
    /* Together these keep all that a cell depends on within the tiles next to its own. */
    YARD_MAX_UNIT_SIZE = 16,
    YARD_MAX_WALL_MARGIN = 8,
};

#define YARD_MIN_UNIT_RADIUS 0.001 /* in cells */

typedef enum {
    YARD_AREA,
    YARD_FENCE,
    YARD_LINK,
    YARD_PROFILE,
    YARD_FEATURE_KINDS
} yard_feature_kind;

/* What a diagonal step needs of the two cells beside it. */
typedef enum {
    YARD_DIAGONAL_CLEAR,  /* both are free */
    YARD_DIAGONAL_CORNER, /* one is */
    YARD_DIAGONAL_ALWAYS,
    YARD_DIAGONAL_NEVER,
} yard_diagonal;

/* A feature's numbers. Those that belong to other kinds of feature are 0. */
typedef struct {
    uint32_t kind, is_off;
    yard_rect box; /* around the local cells of an area or a fence */
    struct {
        uint32_t blocks, stops, is_gate;
        uint32_t cost; /* 0 leaves the terrain's */
        uint32_t penalty;
        uint32_t is_breachable, breach_cost;
        uint32_t
            is_layer; /* a cost layer: each cell of `box` has its own penalty, in the overlay */
    } area;
    struct {
        uint32_t is_opaque;
        uint32_t is_ramp; /* its edges join floors; it is otherwise kept as a fence is */
    } fence;
    struct {
        yard_absolute_cell from, to;
        uint32_t both_ways, cost, cost_millionths;
    } link;
    struct {
        uint32_t diagonal, size, charges_entry, wall_margin, breaches;
        uint32_t radius_millionths; /* of a cell; 0 unless the unit is a disc */
    } profile;
} yard_traits;

/* The traits that archives store and hashes cover, as 32-bit numbers in this order. Both outlive a
 * release. So a new trait goes at the end of the extended ones, whose trailing zeros are neither
 * stored nor hashed, and it needs a new format once the present one is released. */
// clang-format off
#define YARD_STORED_TRAITS(X) \
    X(kind) X(is_off) X(box.x) X(box.y) X(box.width) X(box.height) \
    X(area.blocks) X(area.stops) X(area.is_gate) X(area.cost) X(area.penalty) \
    X(link.from.x) X(link.from.y) X(link.to.x) X(link.to.y) \
    X(link.both_ways) X(link.cost) X(link.cost_millionths) \
    X(profile.diagonal) X(profile.size) X(profile.charges_entry) X(profile.wall_margin)
#define YARD_EXTENDED_TRAITS(X) \
    X(area.is_breachable) X(area.breach_cost) X(fence.is_opaque) \
    X(profile.breaches) X(profile.radius_millionths) X(area.is_layer) \
    X(fence.is_ramp) X(link.from.floor) X(link.to.floor)
// clang-format on

enum { YARD_EXTENDED_TRAIT_COUNT = 9 };

/* Lists the extended traits, and returns how many there are without the trailing zeros. */
size_t yard_traits_extension(const yard_traits *traits,
                             uint32_t numbers[static YARD_EXTENDED_TRAIT_COUNT]);

/* In a change it borrows what it points to, and the last three fields are unused. In a world it is
 * immutable and counted by reference. Lists of tags are words with a space after each. */
typedef struct {
    yard_traits traits;
    const char *name;
    const char *only, *except; /* NULL or empty for no restriction */
    const char *tags;          /* a profile's */
    const uint16_t *costs;     /* a profile's, by terrain; NULL if each is its own cost */

    atomic_uint references;
    yard_hash effect; /* of all but the name */
    yard_hash hash;
} yard_feature;

/* What `default` is until a change replaces it. */
extern const yard_feature yard_default_profile;

/* Whether its numbers are within the limits above. */
bool yard_feature_valid(const yard_feature *feature);

/* A counted copy with these traits. NULL if memory ran out. */
const yard_feature *yard_feature_copy(const yard_feature *model, yard_traits traits);

const yard_feature *yard_feature_retain(const yard_feature *feature);

/* Accepts NULL. */
void yard_feature_release(const yard_feature *feature);

/* Whether it is switched on and its `only` and `except` let it act on this profile. */
bool yard_feature_acts_on(const yard_feature *feature, const yard_feature *profile);
