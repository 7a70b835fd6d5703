#include "workers/runtime/warming/working_set.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HALF_LIFE_MS = 60000, LINE_SIZE = 2 * YARD_MAX_NAME + 48 };

typedef struct {
    yard_index_entry entry;
    yard_weighted_use counted;
    uint64_t counted_ms; /* when the weight was right */
} record;

static double decay(uint64_t age_ms)
{
    return exp2(-(double)age_ms / HALF_LIFE_MS);
}

static void bring_up_to(record *old, uint64_t now_ms)
{
    if (now_ms <= old->counted_ms)
        return;
    old->counted.weight *= decay(now_ms - old->counted_ms);
    old->counted_ms = now_ms;
}

static yard_hash key_of(const yard_nav_use *use)
{
    yard_hash key = yard_hash_extend(yard_name_hash(use->world.text), use->profile.text,
                                     strlen(use->profile.text));
    key.low += use->variant * YARD_NAV_DEPTHS + use->depth;
    return key;
}

static int compare_weights(const void *a, const void *b)
{
    double first = ((const yard_weighted_use *)a)->weight;
    double second = ((const yard_weighted_use *)b)->weight;
    return (first < second) - (first > second);
}

void yard_use_list_sort(yard_use_list *list)
{
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, compare_weights);
}

static void forget(yard_working_set *set, record *old)
{
    yard_index_remove(&set->uses, &old->entry);
    free(old);
}

/* Called with the lock. It forgets what is too old. */
static yard_use_list list_uses(yard_working_set *set, uint64_t now_ms)
{
    yard_use_list list = {0};
    for (record *at = yard_index_next(&set->uses, NULL), *next; at; at = next) {
        next = yard_index_next(&set->uses, &at->entry);
        bring_up_to(at, now_ms);
        if (at->counted.weight < decay(YARD_USE_LIFE_MS))
            forget(set, at);
        else if (!YARD_PUSH(list, at->counted))
            break;
    }
    return list;
}

static void forget_lighter_half(yard_working_set *set, uint64_t now_ms)
{
    yard_use_list list = list_uses(set, now_ms);
    yard_use_list_sort(&list);
    for (size_t i = list.count / 2; i < list.count; i++)
        forget(set, yard_index_find(&set->uses, key_of(&list.items[i].use)));
    free(list.items);
}

void yard_working_set_destroy(yard_working_set *set)
{
    yard_index_clear(&set->uses, free);
    pthread_mutex_destroy(&set->lock);
}

void yard_working_set_note(yard_working_set *set, const yard_nav_use *use, uint64_t now_ms)
{
    yard_hash key = key_of(use);
    pthread_mutex_lock(&set->lock);
    record *found = yard_index_find(&set->uses, key);
    if (!found && set->uses.count == YARD_MAX_USES)
        forget_lighter_half(set, now_ms);
    if (!found && set->uses.count < YARD_MAX_USES && (found = malloc(sizeof *found))) {
        *found = (record){.entry.key = key, .counted.use = *use, .counted_ms = now_ms};
        yard_index_add(&set->uses, &found->entry);
        set->additions++;
    }
    if (found) {
        bring_up_to(found, now_ms);
        found->counted.weight++;
    }
    pthread_mutex_unlock(&set->lock);
    atomic_store_explicit(&set->last_use_ms, now_ms, memory_order_relaxed);
}

char *yard_working_set_write(yard_working_set *set, uint64_t now_ms, size_t max_bytes, size_t *size)
{
    pthread_mutex_lock(&set->lock);
    yard_use_list list = list_uses(set, now_ms);
    pthread_mutex_unlock(&set->lock);
    yard_use_list_sort(&list);
    YARD_ARRAY(char) text = {0};
    for (size_t i = 0; i < list.count && YARD_RESERVE(text, text.count + LINE_SIZE); i++) {
        const yard_nav_use *use = &list.items[i].use;
        size_t length = (size_t)snprintf(text.items + text.count, LINE_SIZE, "%s %s %u %u %.3g\n",
                                         use->world.text, use->profile.text, use->depth,
                                         use->variant, list.items[i].weight);
        if (text.count + length > max_bytes)
            break;
        text.count += length;
    }
    free(list.items);
    *size = text.count;
    return text.items;
}

/* Takes what comes before the next `end` off the front of the text. Empty if there is no `end`. */
static yard_bytes take_until(yard_bytes *text, char end)
{
    const char *found = text->size > 0 ? memchr(text->at, end, text->size) : NULL;
    if (!found)
        return (yard_bytes){"", 0};
    yard_bytes word = {text->at, (size_t)(found - text->at)};
    *text = (yard_bytes){found + 1, text->size - word.size - 1};
    return word;
}

static bool take_name(yard_bytes *text, yard_name *name)
{
    yard_bytes word = take_until(text, ' ');
    if (!yard_name_valid(word))
        return false;
    memcpy(name->text, word.at, word.size);
    return true;
}

static bool take_number(yard_bytes *text, char end, double max, double *number)
{
    char digits[32];
    yard_bytes word = take_until(text, end);
    snprintf(digits, sizeof digits, "%.*s", (int)word.size, word.at);
    char *rest;
    *number = strtod(digits, &rest);
    return rest > digits && !*rest && *number >= 0 && *number <= max;
}

void yard_use_list_read(yard_use_list *list, yard_bytes text)
{
    for (size_t count = 0; count < YARD_MAX_USES; count++) {
        yard_weighted_use read = {0};
        double depth;
        double variant;
        if (!take_name(&text, &read.use.world) || !take_name(&text, &read.use.profile) ||
            !take_number(&text, ' ', YARD_NAV_DEPTHS - 1, &depth) ||
            !take_number(&text, ' ', YARD_NAV_VARIANTS - 1, &variant) ||
            !take_number(&text, '\n', 0x1p53, &read.weight))
            return;
        read.use.depth = (yard_nav_depth)depth;
        read.use.variant = (yard_nav_variant)variant;
        if (!YARD_PUSH(*list, read))
            return;
    }
}
