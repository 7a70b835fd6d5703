/* Gives numbers, counted from 0, to the keys that a search meets. A zeroed one is ready. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t key, number; /* the key plus 1; 0 in an empty slot */
} yard_numbered;

typedef struct {
    yard_numbered *slots;
    uint32_t allocated, used_bits, count;
} yard_numbering;

/* These return false if memory ran out. */
bool yard_numbering_begin(yard_numbering *numbers);
bool yard_numbering_grow(yard_numbering *numbers);
void yard_numbering_clear(yard_numbering *numbers);

static inline yard_numbered *yard_numbering_slot(const yard_numbering *numbers, uint32_t stored_key)
{
    uint32_t slot = stored_key * UINT32_C(0x9E3779B1) >> (32 - numbers->used_bits);
    while (numbers->slots[slot].key != stored_key && numbers->slots[slot].key)
        slot = (slot + 1) & ((1U << numbers->used_bits) - 1);
    return &numbers->slots[slot];
}

/* A key that is new gets the count so far. */
static inline bool yard_number_of(yard_numbering *numbers, uint32_t key, uint32_t *number)
{
    yard_numbered *slot = yard_numbering_slot(numbers, key + 1);
    if (!slot->key)
        *slot = (yard_numbered){key + 1, numbers->count++};
    *number = slot->number;
    return numbers->count >> (numbers->used_bits - 2) == 0 || yard_numbering_grow(numbers);
}
