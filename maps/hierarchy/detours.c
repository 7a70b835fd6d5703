#include "maps/hierarchy/detours.h"

#include "maps/kernels/tile_sweep.h"

/* For each pair of cells that has no portal yet, the positions that would do, a bit for each. */
typedef struct {
    const yard_kernels *kernels;
    size_t count;
    uint64_t options[2 * YARD_SPAN * YARD_PERIMETER];
} need_list;

/* The greatest distance that is allowed for a stretch of a trip whose shortest is `direct`. */
static uint32_t allowance(uint32_t direct, yard_surroundings around)
{
    enum { ACROSS_TILE = YARD_TILE * YARD_STRAIGHT_UNITS };
    uint32_t own = (uint32_t)yard_max((int32_t)direct, around.rates[0] * ACROSS_TILE);
    uint32_t rest = 0;
    for (int ring = 1; ring < YARD_NEAR_TILES; ring++)
        rest += (uint32_t)around.rates[ring] * ACROSS_TILE;
    /* The border at the trip's other end counts on the rest as well, so each takes only part. */
    return direct + (own + rest * 2 / 3) / around.share;
}

/* For some places from `first` on, the positions through which they are near enough. The lanes of
 * the loop have 32 bits, so it leaves out the last position. */
static void find_options(const uint32_t *walks, const yard_perimeter *after, int first,
                         const int32_t allowed[YARD_LANES], uint64_t options[YARD_LANES])
{
    uint32_t bits[YARD_LANES] = {0};
    for (int portal = YARD_TILE - 1; portal >= 0; portal--) {
        const uint32_t *onwards = &after->distances[portal][first];
#pragma GCC unroll 2
        for (int lane = 0; lane < YARD_LANES; lane++)
            bits[lane] =
                2 * bits[lane] + ((int32_t)onwards[lane] <= allowed[lane] - (int32_t)walks[portal]);
    }
    for (int lane = 0; lane < YARD_LANES; lane++) {
        uint32_t last = walks[YARD_TILE] + after->distances[YARD_TILE][first + lane];
        options[lane] = (uint64_t)(last <= (uint32_t)allowed[lane]) << YARD_TILE | bits[lane];
    }
}

/* Lists the needs of trips that come to `position` through one tile and go on through the other. */
static void list_needs(const yard_perimeter *before, const yard_perimeter *after, int position,
                       yard_surroundings around, uint64_t portals, need_list *needs)
{
    const uint32_t *walks = before->distances[position];
    /* A trip back to the border itself need not cross it. */
    uint32_t best[YARD_PERIMETER];
    for (int place = 0; place < YARD_PERIMETER; place++)
        best[place] = place < YARD_SPAN ? walks[place] : YARD_FAR;
    for (; portals; portals &= portals - 1) {
        int portal = __builtin_ctzll(portals);
        needs->kernels->relax(best, after->distances[portal], walks[portal], YARD_PERIMETER);
    }
    uint32_t always_allowed = allowance(0, around);
    for (int first = 0; first < YARD_PERIMETER; first += YARD_LANES) {
        const uint32_t *direct = &after->distances[position][first];
        uint32_t may_need = 0; /* most do not, and this loop is vectorised */
#pragma GCC unroll 1
        for (int lane = 0; lane < YARD_LANES; lane++)
            may_need |= best[first + lane] > direct[lane] + always_allowed;
        if (!may_need)
            continue;
        int32_t allowed[YARD_LANES];
        for (int lane = 0; lane < YARD_LANES; lane++)
            allowed[lane] =
                direct[lane] == YARD_FAR ? YARD_FAR : (int32_t)allowance(direct[lane], around);
        uint64_t options[YARD_LANES];
        find_options(walks, after, first, allowed, options);
        for (int lane = 0; lane < YARD_LANES; lane++)
            if (best[first + lane] > (uint32_t)allowed[lane] &&
                (needs->count == 0 || needs->options[needs->count - 1] != options[lane]))
                needs->options[needs->count++] = options[lane];
    }
}

/* A hitting set. A need's options always hold its own position, and are mostly one interval. For
 * intervals, the fewest portals come from taking the last option of the need whose options end
 * first. */
static uint64_t meet_needs(need_list *needs, uint64_t portals)
{
    while (needs->count > 0) {
        uint64_t earliest = UINT64_MAX;
        for (size_t i = 0; i < needs->count; i++)
            earliest = needs->options[i] < earliest ? needs->options[i] : earliest;
        portals |= UINT64_C(1) << (63 - __builtin_clzll(earliest));
        size_t unmet = 0;
        for (size_t i = 0; i < needs->count; i++)
            if (!(needs->options[i] & portals))
                needs->options[unmet++] = needs->options[i];
        needs->count = unmet;
    }
    return portals;
}

uint64_t yard_detours_bound(const yard_perimeter perimeters[2], yard_surroundings around,
                            uint64_t portals, const yard_kernels *kernels)
{
    need_list needs; /* too large to zero for every border */
    needs.kernels = kernels;
    needs.count = 0;
    for (int position = 0; position < YARD_SPAN; position++)
        for (int strip = 0; strip < 2 && !(portals >> position & 1); strip++)
            list_needs(&perimeters[strip], &perimeters[!strip], position, around, portals, &needs);
    return meet_needs(&needs, portals);
}
