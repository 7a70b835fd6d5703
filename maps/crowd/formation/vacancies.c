/* The cells that are left for slots, in square blocks as seen from above. A search reads only the
 * blocks that could beat its best, and a cell that is found to be taken is not read again. */
#include "maps/crowd/formation/vacancies.h"

#include <stdlib.h>

enum { BLOCK_SHIFT = 3, BLOCK_SIDE = 1 << BLOCK_SHIFT, KEY_BITS = 16 };

bool yard_vacancies_add(yard_vacancies *all, yard_cell from_above, double penalty, uint32_t id)
{
    const yard_cell block = {from_above.x >> BLOCK_SHIFT, from_above.y >> BLOCK_SHIFT};
    uint32_t number = 0;
    if ((all->cells.count == 0 && !yard_numbering_begin(&all->numbers)) ||
        !yard_number_of(&all->numbers, (uint32_t)block.y << KEY_BITS | (uint32_t)block.x, &number))
        return false;
    const yard_vacancy_block empty = {
        {block.x * BLOCK_SIDE, block.y * BLOCK_SIDE}, INFINITY, YARD_NO_VACANCY};
    if (number == all->blocks.count && !YARD_PUSH(all->blocks, empty))
        return false;
    yard_vacancy_block *own = &all->blocks.items[number];
    const yard_vacancy added = {from_above, penalty, id, own->first};
    own->first = (uint32_t)all->cells.count;
    own->min_penalty = fmin(own->min_penalty, penalty);
    return YARD_PUSH(all->cells, added);
}

typedef struct {
    yard_cell wanted;
    yard_vacancy_test is_vacant;
    const void *context;
    double min;
    uint32_t best;
} search;

static int32_t gap_to_block(int32_t wanted, int32_t corner)
{
    return yard_max(0, yard_max(corner - wanted, wanted - (corner + BLOCK_SIDE - 1)));
}

static double least_miss(const yard_vacancy_block *block, yard_cell wanted)
{
    return block->min_penalty + yard_length((yard_point){gap_to_block(wanted.x, block->corner.x),
                                                         gap_to_block(wanted.y, block->corner.y)});
}

static void read_block(yard_vacancies *all, yard_vacancy_block *block, search *work)
{
    block->min_penalty = INFINITY;
    for (uint32_t *link = &block->first; *link != YARD_NO_VACANCY;) {
        yard_vacancy *at = &all->cells.items[*link];
        const double miss =
            at->penalty + yard_distance(yard_centre_of(at->cell), yard_centre_of(work->wanted));
        if (miss < work->min || (miss == work->min && at->id < work->best)) {
            if (!work->is_vacant(work->context, at->id)) {
                *link = at->next;
                continue;
            }
            work->min = miss;
            work->best = at->id;
        }
        block->min_penalty = at->penalty < block->min_penalty ? at->penalty : block->min_penalty;
        link = &at->next;
    }
}

uint32_t yard_vacancies_best(yard_vacancies *all, yard_cell wanted, yard_vacancy_test is_vacant,
                             const void *context)
{
    search work = {wanted, is_vacant, context, INFINITY, YARD_NO_VACANCY};
    yard_vacancy_block *blocks = all->blocks.items;
    size_t likeliest = 0;
    double min = INFINITY;
    for (size_t i = 0; i < all->blocks.count; i++) {
        const double miss = least_miss(&blocks[i], wanted);
        likeliest = miss < min ? i : likeliest;
        min = miss < min ? miss : min;
    }
    if (isfinite(min))
        read_block(all, &blocks[likeliest], &work);
    for (size_t i = 0; i < all->blocks.count; i++)
        if (i != likeliest && least_miss(&blocks[i], wanted) <= work.min)
            read_block(all, &blocks[i], &work);
    return work.best;
}

void yard_vacancies_clear(yard_vacancies *all)
{
    free(all->cells.items);
    free(all->blocks.items);
    yard_numbering_clear(&all->numbers);
}
