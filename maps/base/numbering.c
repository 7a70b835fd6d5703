#include "maps/base/numbering.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/scheduler.h"

/* A search starts at the size that the last one needed, unless that was large: growing costs more
 * than clearing. */
enum { MIN_BITS = 9, MAX_FIRST_BITS = 13, GROWTH_BITS = 2, MAX_BITS = 30, KEPT_SLOTS = 1 << 20 };

void yard_numbering_clear(yard_numbering *numbers)
{
    free(numbers->slots);
    *numbers = (yard_numbering){0};
}

/* A large table takes many milliseconds to grow. */
static void yield_at_times(uint32_t turn)
{
    enum { TURNS_PER_YIELD = 1 << 13 };
    if (turn % TURNS_PER_YIELD == TURNS_PER_YIELD - 1)
        yard_scheduler_yield();
}

static bool empty_to_size(yard_numbering *numbers, uint32_t bits)
{
    if (numbers->allocated < 1U << bits) {
        free(numbers->slots);
        numbers->slots = malloc(sizeof *numbers->slots << bits);
        numbers->allocated = numbers->slots ? 1U << bits : 0;
    }
    numbers->used_bits = bits;
    for (uint32_t first = 0; numbers->slots && first < 1U << bits; first += 1U << MIN_BITS) {
        memset(numbers->slots + first, 0, sizeof *numbers->slots << MIN_BITS);
        yield_at_times(first + (1U << MIN_BITS) - 1);
    }
    return numbers->slots != NULL;
}

bool yard_numbering_begin(yard_numbering *numbers)
{
    if (numbers->allocated > KEPT_SLOTS)
        yard_numbering_clear(numbers);
    uint32_t bits = MIN_BITS;
    while (bits < MAX_FIRST_BITS && numbers->count >> (bits - 3))
        bits++;
    numbers->count = 0;
    return empty_to_size(numbers, bits);
}

bool yard_numbering_grow(yard_numbering *numbers)
{
    uint32_t *keys =
        numbers->used_bits < MAX_BITS ? calloc(numbers->count + 1, sizeof *keys) : NULL;
    for (uint32_t i = 0; keys && i < 1U << numbers->used_bits; i++) {
        yield_at_times(i);
        keys[numbers->slots[i].key ? numbers->slots[i].number : numbers->count] =
            numbers->slots[i].key;
    }
    bool ok = keys && empty_to_size(numbers, numbers->used_bits + GROWTH_BITS);
    for (uint32_t number = 0; ok && number < numbers->count; number++) {
        yield_at_times(number);
        *yard_numbering_slot(numbers, keys[number]) = (yard_numbered){keys[number], number};
    }
    free(keys);
    return ok;
}
