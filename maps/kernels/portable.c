/* Plain loops, which say what each kernel means and which compilers vectorise for any CPU. */
#include "maps/kernels/kernels.h"

#include "maps/kernels/marks.h"

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static void relax(uint32_t *row, const uint32_t *through, uint32_t toll, size_t length)
{
    for (size_t i = 0; i < length; i++)
        row[i] = lesser(row[i], through[i] + toll);
}

static void relax_narrow(uint32_t *row, const uint16_t *through, uint32_t toll, size_t length)
{
    for (size_t i = 0; i < length; i++)
        row[i] = lesser(row[i], through[i] == YARD_NARROW_FAR ? UINT32_MAX : through[i] + toll);
}

static uint32_t least_sum(const uint32_t *a, const uint32_t *b, size_t count)
{
    uint32_t least = YARD_FAR;
    for (size_t i = 0; i < count; i++)
        least = lesser(least, a[i] + b[i]);
    return least;
}

static bool sweep(yard_sweep *tile, bool backwards)
{
    unsigned first_direction = backwards ? YARD_EAST : YARD_WEST;
    uint32_t changes = 0;
    for (int i = 0; i < tile->free_count; i++) {
        int spot = tile->free_spots[backwards ? tile->free_count - 1 - i : i];
        uint32_t *marks = tile->marks[spot + YARD_SWEEP_MARGIN];
        for (unsigned direction = first_direction; direction < first_direction + 4; direction++) {
            const uint32_t *next =
                tile->marks[spot + YARD_SWEEP_MARGIN + yard_spot_offset(direction)];
            uint32_t step = tile->steps[spot][direction];
            for (int lane = 0; lane < YARD_LANES; lane++) {
                uint32_t best = lesser(marks[lane], (next[lane] & ~(uint32_t)YARD_MARK_WAY) + step);
                changes |= best ^ marks[lane];
                marks[lane] = best;
            }
        }
    }
    return changes != 0;
}

static void point(uint8_t *directions, const uint32_t *marks)
{
    for (int i = 0; i < YARD_TILE; i++)
        directions[i] = yard_direction_of_mark(marks[i]);
}

const yard_kernels *yard_kernels_portable(void)
{
    static const yard_kernels kernels = {"portable", relax, relax_narrow, least_sum, sweep, point};
    return &kernels;
}
