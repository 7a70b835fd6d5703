/* Arrays that grow. A zeroed one is empty; free `items` when done. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `type` is a type */
#define YARD_ARRAY(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `needed` items in all. False if memory ran out; the array is then unchanged. */
#define YARD_RESERVE(array, needed)                                                                \
    ((needed) <= (array).capacity ||                                                               \
     ((array).items = yard_array_grow((array).items, &(array).capacity, (needed),                  \
                                      sizeof(__typeof__(*(array).items))),                         \
      (needed) <= (array).capacity))

/* Appends one item. False if memory ran out. */
#define YARD_PUSH(array, ...)                                                                      \
    (YARD_RESERVE(array, (array).count + 1) && ((array).items[(array).count++] = __VA_ARGS__, true))

/* Appends zeroed items until it has at least `needed`. False if memory ran out. */
#define YARD_EXTEND(array, needed)                                                                 \
    ((needed) <= (array).count ||                                                                  \
     (YARD_RESERVE(array, needed) &&                                                               \
      (memset((array).items + (array).count, 0,                                                    \
              ((needed) - (array).count) * sizeof(__typeof__(*(array).items))),                    \
       (array).count = (needed), true)))

#define YARD_COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* Returns the moved items, or the same ones with *capacity unchanged if memory ran out. */
void *yard_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Hands out the next `bytes` of a block, holding a copy of `content` unless it is NULL. */
static inline void *yard_take(char **storage, size_t bytes, const void *content)
{
    void *taken = *storage;
    *storage += bytes;
    return content ? memcpy(taken, content, bytes) : taken;
}
