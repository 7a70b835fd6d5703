/* Plain loops, which say what each kernel means and which compilers vectorise for any CPU. */
#include "maps/kernels/kernels.h"

#include <string.h>

#include "maps/kernels/tile_sweep.h"
#include "maps/kernels/wavefront.h"

static void relax(uint32_t *row, const uint32_t *through, uint32_t base, size_t length)
{
    for (size_t i = 0; i < length; i++)
        row[i] = yard_lesser(row[i], through[i] + base);
}

static void relax_narrow(uint32_t *row, const uint16_t *through, uint32_t base, size_t length)
{
    for (size_t i = 0; i < length; i++)
        row[i] =
            yard_lesser(row[i], through[i] == YARD_NARROW_FAR ? UINT32_MAX : through[i] + base);
}

static void relax_subtiles(uint32_t *row, const uint16_t *patterns, const yard_subtile *subtiles,
                           size_t stride, uint32_t base, size_t count)
{
    for (size_t i = 0; i < count; i++, row += YARD_NARROW_LANES, subtiles += stride)
        relax_narrow(row, patterns + (size_t)subtiles->pattern * YARD_NARROW_LANES,
                     base + ((uint32_t)subtiles->base << YARD_LABEL_SHIFT), YARD_NARROW_LANES);
}

static void relax_in_narrow(uint16_t *row, const uint16_t *through, uint16_t base, size_t length)
{
    for (size_t i = 0; i < length; i++)
        row[i] = (uint16_t)yard_min(row[i], through[i] + base);
}

static uint32_t min_sum(const uint32_t *a, const uint32_t *b, size_t count)
{
    uint32_t min = YARD_FAR;
    for (size_t i = 0; i < count; i++)
        min = yard_lesser(min, a[i] + b[i]);
    return min;
}

static uint32_t find_sum(const uint32_t *a, const uint32_t *b, uint32_t sum)
{
    uint32_t i = 0;
    while (a[i] + b[i] != sum)
        i++;
    return i;
}

static uint32_t min_sum_narrow(const uint32_t *a, const uint16_t *b, size_t count)
{
    uint32_t min = YARD_FAR;
    for (size_t i = 0; i < count; i++)
        min = yard_lesser(min, b[i] == YARD_NARROW_FAR ? UINT32_MAX : a[i] + b[i]);
    return min;
}

/* These two return the bits that changed. */
static uint32_t lower_labels(uint32_t *restrict labels, const uint32_t *restrict next,
                             uint32_t step)
{
    uint32_t changes = 0;
    for (int lane = 0; lane < YARD_LANES; lane++) {
        uint32_t best = yard_lesser(labels[lane], (next[lane] & ~(uint32_t)YARD_LABEL_WAY) + step);
        changes |= best ^ labels[lane];
        labels[lane] = best;
    }
    return changes;
}

static uint32_t lower_narrow(uint16_t *restrict own, const uint16_t *restrict next, uint16_t step)
{
    uint32_t changes = 0;
    for (int lane = 0; lane < YARD_NARROW_LANES; lane++) {
        uint16_t best = (uint16_t)yard_min(own[lane], next[lane] + step);
        changes |= (uint32_t)(best ^ own[lane]);
        own[lane] = best;
    }
    return changes;
}

static bool sweep_row(yard_tile_sweep *tile, int row, bool backwards)
{
    unsigned first_direction = backwards ? YARD_EAST : YARD_WEST;
    uint32_t far = tile->is_narrow ? UINT32_MAX : YARD_LABEL_FAR;
    uint32_t changes = 0;
    for (int i = 0; i < YARD_SPAN; i++) {
        int index = yard_cell_index(backwards ? YARD_TILE - i : i, row);
        int own = index + YARD_SWEEP_MARGIN;
        for (unsigned direction = first_direction; direction < first_direction + 4; direction++) {
            int next = own + yard_cell_index_offset(direction);
            uint32_t step = tile->steps[direction][index];
            if (step != far)
                changes |= tile->is_narrow
                               ? lower_narrow(tile->narrow[own], tile->narrow[next], (uint16_t)step)
                               : lower_labels(tile->labels[own], tile->labels[next], step);
        }
    }
    return changes != 0;
}

static uint64_t sweep(yard_tile_sweep *tile, bool backwards, uint64_t stale)
{
    uint64_t changed = 0;
    for (int i = 0; i < YARD_SPAN; i++) {
        int row = backwards ? YARD_TILE - i : i;
        if (yard_sweep_visits(row, backwards, stale | changed))
            changed |= (uint64_t)sweep_row(tile, row, backwards) << row;
    }
    return changed;
}

static void point(uint8_t *directions, const uint32_t *labels)
{
    for (int i = 0; i < YARD_TILE; i++)
        directions[i] = yard_direction_of_label(labels[i]);
}

static void price(uint8_t *costs, const uint16_t *distances, uint32_t base)
{
    for (size_t i = 0; i < YARD_TILE; i++)
        yard_store_cost(costs + i * sizeof(float),
                        distances[i] == YARD_NARROW_FAR
                            ? INFINITY
                            : (float)(int32_t)(distances[i] + base) / YARD_STRAIGHT_UNITS);
}

static void find_led(uint32_t *led, const uint32_t *distances, const uint32_t *table, size_t count)
{
    size_t stride = yard_whole_lanes(count);
    memset(led, 0, stride * sizeof *led);
    for (size_t other = 0; other < count; other++, table += stride)
        for (size_t i = 0; i < stride; i++)
            led[i] |= (table[i] != 0) & (distances[other] + table[i] == distances[i]);
}

static void weigh(yard_line_steps *steps, yard_padded_tile *east, const yard_nav_tile *tile,
                  yard_units units)
{
    for (int y = 0; y < YARD_SPAN; y++) {
        const int first = yard_cell_index(0, y);
        for (int x = 0; x < YARD_TILE; x++)
            yard_padded_line(east, y)[x] = yard_step_label(tile, units, first + x, YARD_EAST);
        for (int x = 0; y < YARD_TILE && x < YARD_SPAN; x++)
            yard_padded_line(&steps->straight, y)[x] =
                yard_step_label(tile, units, first + x, YARD_SOUTH);
        for (int x = 0; y < YARD_TILE && x < YARD_TILE; x++) {
            yard_padded_line(&steps->falling, y)[x] =
                yard_step_label(tile, units, first + x, YARD_SOUTH_EAST);
            yard_padded_line(&steps->rising, y)[x] =
                yard_step_label(tile, units, first + x + 1, YARD_SOUTH_WEST);
        }
    }
}

static uint64_t advance_line(uint32_t *labels, const yard_line_steps *steps, int between,
                             bool backwards)
{
    const uint32_t *from = labels + (backwards ? YARD_PADDED_SIDE : -YARD_PADDED_SIDE);
    const uint32_t *straight = yard_padded_line(&steps->straight, between);
    const uint32_t *left = yard_padded_line(backwards ? &steps->rising : &steps->falling, between);
    const uint32_t *right = yard_padded_line(backwards ? &steps->falling : &steps->rising, between);
    const uint32_t reversal = backwards ? 0 : YARD_LABEL_REVERSED;
    const uint32_t rising_reversal = backwards == steps->is_turned ? YARD_LABEL_REVERSED : 0;
    const uint32_t left_reversal = backwards ? rising_reversal : reversal;
    const uint32_t right_reversal = backwards ? reversal : rising_reversal;
    const uint32_t distance = ~(uint32_t)YARD_LABEL_WAY;
    uint32_t best[YARD_SPAN];
    for (int x = 0; x < YARD_SPAN; x++)
        best[x] = yard_lesser(yard_lesser(labels[x], (from[x] & distance) + straight[x] + reversal),
                              yard_lesser((from[x - 1] & distance) + left[x - 1] + left_reversal,
                                          (from[x + 1] & distance) + right[x] + right_reversal));
    uint64_t changed = 0;
    for (int x = 0; x < YARD_SPAN; x++)
        changed |= (uint64_t)(best[x] != labels[x]) << x;
    memcpy(labels, best, sizeof best);
    return changed;
}

static yard_lines advance(yard_padded_tile *labels, const yard_line_steps *steps, bool backwards,
                          uint64_t stale)
{
    const int on = backwards ? -1 : 1;
    yard_lines changed = {0, 0};
    for (int line = backwards ? YARD_TILE - 1 : 1; line >= 0 && line <= YARD_TILE; line += on) {
        if (!((stale | changed.lines) >> (line - on) & 1))
            continue;
        const int between = steps->is_open ? 0 : line - !backwards;
        uint64_t places = advance_line(yard_padded_line(labels, line), steps, between, backwards);
        changed.places |= places;
        changed.lines |= (uint64_t)(places != 0) << line;
    }
    return changed;
}

static void turn(yard_padded_tile *to, const yard_padded_tile *from, yard_lines changed)
{
    for (int y = 0; y < YARD_PADDED_SIDE; y += YARD_LANES)
        for (int x = 0; (uint8_t)(changed.lines >> y) && x < YARD_PADDED_SIDE; x += 4)
            for (int i = 0; changed.places >> x & 0xF && i < 4 * YARD_LANES; i++)
                yard_padded_line(to, x + i % 4)[y + i / 4] =
                    yard_padded_line(from, y + i / 4)[x + i % 4];
}

const yard_kernels *yard_kernels_portable(void)
{
    static const yard_kernels kernels = {
        "portable",     relax,   relax_narrow,   relax_in_narrow,
        relax_subtiles, min_sum, min_sum_narrow, find_sum,
        sweep,          point,   price,          find_led,
        weigh,          advance, turn,           &yard_wave_portable};
    return &kernels;
}
