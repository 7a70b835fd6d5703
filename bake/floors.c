/* Sheets are placed from the lowest up, each on the first floor that has room for it. */

#include "bake/floors.h"

#include <stdlib.h>

#include "bake/sheets.h"
#include "maps/world/snapshot.h"

typedef struct {
    double lowest;  /* in agent heights above the level's lowest ground, rounded down */
    yard_range own; /* in the list of spans by sheet */
} sheet;

static int lowest_then_largest(const void *first, const void *second)
{
    const sheet *a = first;
    const sheet *b = second;
    if (a->lowest != b->lowest)
        return a->lowest < b->lowest ? -1 : 1;
    uint32_t size_a = a->own.end - a->own.first;
    uint32_t size_b = b->own.end - b->own.first;
    if (size_a != size_b)
        return size_a > size_b ? -1 : 1;
    return (a->own.first > b->own.first) - (a->own.first < b->own.first);
}

/* Fills the zeroed `sheets`, in the order in which to place them, and lists their spans. */
static void gather(const yard_level *level, double agent_height, const uint32_t *sheet_of,
                   sheet *sheets, uint32_t count, uint32_t *members)
{
    double lowest = INFINITY;
    for (size_t i = 0; i < level->spans.count; i++) {
        if (sheet_of[i] == YARD_NO_SPAN)
            continue;
        sheet *one = &sheets[sheet_of[i]];
        double height = level->spans.items[i].height;
        if (one->own.end++ == 0 || height < one->lowest)
            one->lowest = height;
        lowest = height < lowest ? height : lowest;
    }
    for (uint32_t i = 0, first = 0; i < count; i++) {
        uint32_t size = sheets[i].own.end;
        sheets[i] = (sheet){floor((sheets[i].lowest - lowest) / agent_height), {first, first}};
        first += size;
    }
    for (uint32_t i = 0; i < level->spans.count; i++)
        if (sheet_of[i] != YARD_NO_SPAN)
            members[sheets[sheet_of[i]].own.end++] = i;
    qsort(sheets, count, sizeof *sheets, lowest_then_largest);
}

/* A bit for each that a span of the column is on. */
static uint64_t floors_at(const yard_level *level, yard_cell cell)
{
    yard_range column = yard_level_column(level, cell).spans;
    uint64_t floors = 0;
    for (uint32_t i = column.first; i < column.end; i++)
        if (level->spans.items[i].floor != YARD_NO_FLOOR)
            floors |= UINT64_C(1) << level->spans.items[i].floor;
    return floors;
}

static int32_t first_not_in(uint64_t floors)
{
    return ~floors ? __builtin_ctzll(~floors) : 64;
}

/* Two sheets that touch on one floor need a fence between them, and would be in range of each
 * other. That is avoided, unless it takes a floor more in a level that already has several. */
static int32_t choose_floor(const yard_level *level, const uint32_t *members, yard_range own,
                            int32_t floor_count)
{
    uint64_t overlapped = 0;
    uint64_t touched = 0;
    for (uint32_t i = own.first; i < own.end; i++) {
        const yard_span *span = &level->spans.items[members[i]];
        overlapped |= floors_at(level, yard_span_cell(span));
        for (unsigned side = 0; side < level->sides; side++)
            if (span->steps[side] == YARD_NO_STEP)
                touched |= floors_at(level, yard_level_beside(level, yard_span_cell(span), side));
    }
    int32_t apart = first_not_in(overlapped | touched);
    return apart < yard_max(floor_count, 2) ? apart : first_not_in(overlapped);
}

bool yard_floors_assign(const yard_reading *in, const yard_bake_options *options, yard_level *level,
                        const uint8_t *clearances, int32_t *floor_count)
{
    _Static_assert(YARD_MAX_FLOORS <= 64, "a set of floors is 64 bits");
    uint32_t count = 0;
    uint32_t *sheet_of = yard_sheets_find(level, clearances, &count);
    sheet *sheets = calloc((size_t)count + 1, sizeof *sheets);
    uint32_t *members = calloc(level->spans.count + 1, sizeof *members);
    bool ok = yard_got_memory(in, sheet_of && sheets && members);
    if (ok)
        gather(level, options->agent_height, sheet_of, sheets, count, members);
    *floor_count = 0;
    for (uint32_t i = 0; ok && i < count; i++) {
        int32_t floor = choose_floor(level, members, sheets[i].own, *floor_count);
        ok = floor < YARD_MAX_FLOORS ||
             YARD_REFUSE(in, 0, "it needs over the limit of %d floors; " YARD_FLOORS_ADVICE,
                         YARD_MAX_FLOORS);
        for (uint32_t j = sheets[i].own.first; ok && j < sheets[i].own.end; j++)
            level->spans.items[members[j]].floor = (uint8_t)floor;
        *floor_count = yard_max(*floor_count, floor + 1);
    }
    free(sheet_of);
    free(sheets);
    free(members);
    return ok;
}
