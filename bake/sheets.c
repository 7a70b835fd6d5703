/* A mutex watershed (Wolf and others, 2018). The ground in each block of 4 x 4 columns is divided
 * into pieces. Neighbouring pieces are then merged, across the most open borders first, unless
 * their sheets overlap. What stays unmerged are straight lines across stairs and doorways. */

#include "bake/sheets.h"

#include <stdlib.h>

#include "bake/progress.h"

enum { BLOCK = 4 };

#define NONE YARD_NO_SPAN

typedef struct {
    yard_range block; /* the pieces of its block */
    uint16_t columns; /* a bit for each of the block's that it has */
    uint32_t parent;  /* towards the root, which stands for the sheet */
    /* The sheet's pieces that overlap any other form a ring. */
    uint32_t next;
    uint32_t ring, ring_size; /* a root's: one of those, or NONE */
    uint32_t rival;           /* a root's: a piece of the last sheet that it was found to overlap */
} piece;

typedef struct {
    uint32_t a, b; /* pieces */
    uint32_t openness;
} border;

typedef struct {
    const yard_level *level;
    const uint8_t *clearances;
    uint32_t *piece_of;
    YARD_ARRAY(piece) pieces;
    YARD_ARRAY(border) borders;
} watershed;

static uint16_t column_bit(const yard_span *span)
{
    return (uint16_t)(1U << (span->y % BLOCK * BLOCK + span->x % BLOCK));
}

/* A border is as open as its steps are far from walls. Level steps count more, so that a storey
 * rather ends on its stair than in a door. */
static bool add_step(watershed *w, size_t first_border, uint32_t from, uint32_t to)
{
    const yard_span *spans = w->level->spans.items;
    border step = {w->piece_of[from], w->piece_of[to],
                   (uint32_t)(w->clearances[from] + w->clearances[to]) *
                       (spans[from].height == spans[to].height ? 3 : 2)};
    for (size_t i = first_border; i < w->borders.count; i++)
        if (w->borders.items[i].b == step.b) {
            w->borders.items[i].openness += step.openness;
            return true;
        }
    return YARD_PUSH(w->borders, step);
}

/* Also lists its borders with earlier pieces. */
static bool grow_piece(watershed *w, uint32_t start)
{
    const yard_span *spans = w->level->spans.items;
    uint32_t number = (uint32_t)w->pieces.count;
    piece grown = {.columns = column_bit(&spans[start]),
                   .parent = number,
                   .next = number,
                   .ring = NONE,
                   .rival = NONE};
    uint32_t members[BLOCK * BLOCK] = {start};
    size_t first_border = w->borders.count;
    w->piece_of[start] = number;
    for (size_t i = 0, count = 1; i < count; i++)
        for (unsigned side = 0; side < w->level->sides; side++) {
            uint32_t next = yard_level_step(w->level, members[i], side);
            if (next == NONE || w->piece_of[next] == number)
                continue;
            if (w->piece_of[next] != NONE) {
                if (!add_step(w, first_border, members[i], next))
                    return false;
            } else if (spans[next].x / BLOCK == spans[start].x / BLOCK &&
                       spans[next].y / BLOCK == spans[start].y / BLOCK &&
                       !(grown.columns & column_bit(&spans[next]))) {
                grown.columns |= column_bit(&spans[next]);
                w->piece_of[next] = number;
                members[count++] = next;
            }
        }
    return YARD_PUSH(w->pieces, grown);
}

static bool divide_block(watershed *w, yard_cell corner)
{
    uint32_t first = (uint32_t)w->pieces.count;
    for (int32_t i = 0; i < BLOCK * BLOCK; i++) {
        yard_range column =
            yard_level_column(w->level, (yard_cell){corner.x + i % BLOCK, corner.y + i / BLOCK})
                .spans;
        for (uint32_t span = column.first; span < column.end; span++)
            if (w->piece_of[span] == NONE && w->clearances[span] && !grow_piece(w, span))
                return false;
    }
    yard_range block = {first, (uint32_t)w->pieces.count};
    unsigned taken = 0;
    unsigned shared = 0;
    for (uint32_t i = block.first; i < block.end; i++) {
        shared |= taken & w->pieces.items[i].columns;
        taken |= w->pieces.items[i].columns;
    }
    for (uint32_t i = block.first; i < block.end; i++) {
        piece *one = &w->pieces.items[i];
        one->block = block;
        one->ring_size = (one->columns & shared) != 0;
        one->ring = one->ring_size ? i : NONE;
    }
    return true;
}

static uint32_t root_of(piece *pieces, uint32_t at)
{
    while (pieces[at].parent != at)
        at = pieces[at].parent = pieces[pieces[at].parent].parent;
    return at;
}

/* Both are roots, and the first has the shorter ring. */
static bool overlap(piece *pieces, uint32_t small, uint32_t large)
{
    if (pieces[small].rival != NONE && root_of(pieces, pieces[small].rival) == large)
        return true;
    uint32_t at = pieces[small].ring;
    for (uint32_t i = 0; i < pieces[small].ring_size; i++, at = pieces[at].next)
        for (uint32_t other = pieces[at].block.first; other < pieces[at].block.end; other++)
            if ((pieces[other].columns & pieces[at].columns) && root_of(pieces, other) == large) {
                pieces[small].rival = large;
                return true;
            }
    return false;
}

static void merge_across(piece *pieces, border between)
{
    uint32_t a = root_of(pieces, between.a);
    uint32_t b = root_of(pieces, between.b);
    uint32_t small = pieces[a].ring_size <= pieces[b].ring_size ? a : b;
    uint32_t large = small == a ? b : a;
    if (a == b || overlap(pieces, small, large))
        return;
    pieces[small].parent = large;
    if (pieces[small].ring == NONE)
        return;
    piece *one = &pieces[pieces[small].ring];
    piece *other = &pieces[pieces[large].ring];
    uint32_t next = one->next;
    one->next = other->next;
    other->next = next;
    pieces[large].ring_size += pieces[small].ring_size;
}

static int most_open_first(const void *first, const void *second)
{
    const border *a = first;
    const border *b = second;
    if (a->openness != b->openness)
        return a->openness > b->openness ? -1 : 1;
    if (a->a != b->a)
        return a->a < b->a ? -1 : 1;
    return (a->b > b->b) - (a->b < b->b);
}

/* Turns the spans' pieces into sheets. A root's `rival` is reused for its number. */
static uint32_t number_sheets(const watershed *w)
{
    piece *pieces = w->pieces.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < w->pieces.count; i++)
        if (pieces[i].parent == i)
            pieces[i].rival = count++;
    for (size_t i = 0; pieces && i < w->level->spans.count; i++)
        if (w->piece_of[i] != NONE)
            w->piece_of[i] = pieces[root_of(pieces, w->piece_of[i])].rival;
    return count;
}

uint32_t *yard_sheets_find(const yard_level *level, const uint8_t *clearances, uint32_t *count)
{
    size_t bytes = (level->spans.count + 1) * sizeof(uint32_t);
    watershed w = {.level = level, .clearances = clearances, .piece_of = malloc(bytes)};
    if (!w.piece_of)
        return NULL;
    memset(w.piece_of, 0xFF, bytes);
    bool ok = true;
    for (int32_t y = 0; ok && y < level->bounds.height; y += BLOCK) {
        yard_progress("finding floors", (double)y / level->bounds.height);
        for (int32_t x = 0; ok && x < level->bounds.width; x += BLOCK)
            ok = divide_block(&w, (yard_cell){x, y});
    }
    if (ok && w.borders.count > 0)
        qsort(w.borders.items, w.borders.count, sizeof *w.borders.items, most_open_first);
    for (size_t i = 0; ok && i < w.borders.count; i++)
        merge_across(w.pieces.items, w.borders.items[i]);
    *count = ok ? number_sheets(&w) : 0;
    free(w.pieces.items);
    free(w.borders.items);
    if (ok)
        return w.piece_of;
    free(w.piece_of);
    return NULL;
}
