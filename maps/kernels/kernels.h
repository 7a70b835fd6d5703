/* The engine's inner loops. Every set gives the same results to the last bit. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "maps/ground/ground.h"

enum {
    YARD_LANES = 8,
    /* No way, or one too dear to count. Two distances can be added without wrapping. */
    YARD_FAR = INT32_MAX,
    /* A mark is a distance with the way to go in its low bits. */
    YARD_MARK_SHIFT = 3,
    YARD_MARK_WAY = (1 << YARD_MARK_SHIFT) - 1,
    YARD_MARK_FAR = (1 << 30) - 1,
    YARD_NARROW_FAR = UINT16_MAX, /* the same in a mark of 16 bits */
    YARD_SWEEP_MARGIN = YARD_SPAN + 1,
};

/* A tile being searched from YARD_LANES sources at once. */
typedef struct {
    /* Spot s is at s + YARD_SWEEP_MARGIN, so that every spot has eight neighbours to read. */
    uint32_t marks[YARD_SPOTS + 2 * YARD_SWEEP_MARGIN][YARD_LANES];
    uint32_t steps[YARD_SPOTS][YARD_DIRECTIONS]; /* as marks; YARD_MARK_FAR if not allowed */
    uint16_t free_spots[YARD_SPOTS];
    int free_count;
} yard_sweep;

typedef struct {
    const char *name;

    /* row = min(row, through + toll). `length` is a multiple of YARD_LANES. */
    void (*relax)(uint32_t *row, const uint32_t *through, uint32_t toll, size_t length);

    /* The same through marks of 16 bits. */
    void (*relax_narrow)(uint32_t *row, const uint16_t *through, uint32_t toll, size_t length);

    /* The least a[i] + b[i], or YARD_FAR if that is less. Both arrays must be readable up to a
     * multiple of YARD_LANES. */
    uint32_t (*least_sum)(const uint32_t *a, const uint32_t *b, size_t count);

    /* Lowers each mark to its best neighbour's plus the step, over the spots in reading order or
     * the reverse. Returns whether any changed. */
    bool (*sweep)(yard_sweep *tile, bool backwards);

    /* Turns YARD_TILE marks into the bytes of a direction field. */
    void (*point)(uint8_t *directions, const uint32_t *marks);
} yard_kernels;

const yard_kernels *yard_kernels_portable(void);

/* NULL if this CPU cannot run them. */
const yard_kernels *yard_kernels_avx2(void);

static inline size_t yard_whole_lanes(size_t count)
{
    return (count + YARD_LANES - 1) / YARD_LANES * YARD_LANES;
}
