#include "workers/runtime/base/heavy_hitters.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/hash.h"

static size_t lightest_of(const yard_hitters *hitters)
{
    size_t lightest = 0;
    uint64_t weight = UINT64_MAX;
    for (size_t i = 0; i < YARD_HITTERS; i++) {
        if (hitters->weights[i] < weight) {
            weight = hitters->weights[i];
            lightest = i;
        }
    }
    return lightest;
}

void yard_hitters_add(yard_hitters *hitters, yard_bytes name, uint64_t weight)
{
    if (weight == 0 || name.size == 0)
        return;
    uint64_t hash = yard_hash_of(name.at, name.size).low;
    size_t at = 0;
    while (at < hitters->count && hitters->hashes[at] != hash)
        at++;
    if (at == hitters->count) {
        if (!yard_name_valid(name))
            return;
        if (at == YARD_HITTERS) {
            at = lightest_of(hitters);
        } else {
            hitters->count++;
            hitters->weights[at] = 0;
        }
        hitters->hashes[at] = hash;
        hitters->errors[at] = hitters->weights[at];
        memcpy(hitters->names[at], name.at, name.size);
        hitters->names[at][name.size] = '\0';
    }
    hitters->weights[at] += weight;
    hitters->total += weight;
}

typedef struct {
    uint64_t hash, weight;
    const char *name;
} counter;

static int by_hash(const void *first, const void *second)
{
    const counter *a = first;
    const counter *b = second;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static int heaviest_first(const void *first, const void *second)
{
    const counter *a = first;
    const counter *b = second;
    if (a->weight == b->weight)
        return strcmp(a->name, b->name);
    return a->weight > b->weight ? -1 : 1;
}

/* Ranks the sum of up to YARD_PANES summaries. */
static void rank(const yard_hitters *panes, size_t pane_count, yard_ranking *ranking)
{
    counter counters[YARD_PANES * YARD_HITTERS];
    size_t count = 0;
    ranking->total = 0;
    for (const yard_hitters *pane = panes; pane < panes + pane_count; pane++) {
        ranking->total += pane->total;
        for (size_t i = 0; i < pane->count; i++)
            counters[count++] =
                (counter){pane->hashes[i], pane->weights[i] - pane->errors[i], pane->names[i]};
    }
    qsort(counters, count, sizeof *counters, by_hash);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct > 0 && counters[distinct - 1].hash == counters[i].hash)
            counters[distinct - 1].weight += counters[i].weight;
        else
            counters[distinct++] = counters[i];
    }
    qsort(counters, distinct, sizeof *counters, heaviest_first);
    ranking->count = distinct < YARD_RANKED ? distinct : YARD_RANKED;
    for (size_t i = 0; i < ranking->count; i++) {
        memcpy(ranking->items[i].name, counters[i].name, strlen(counters[i].name) + 1);
        ranking->items[i].weight = counters[i].weight;
    }
}

void yard_hitters_rank(const yard_hitters *hitters, yard_ranking *ranking)
{
    rank(hitters, 1, ranking);
}

/* Empties the panes that have left the window, and returns the newest. */
static yard_hitters *slide(yard_recent_hitters *recent, uint64_t now_ms)
{
    uint64_t newest = now_ms / YARD_PANE_MS;
    if (newest > recent->newest + YARD_PANES)
        recent->newest = newest - YARD_PANES;
    while (recent->newest < newest) {
        yard_hitters *pane = &recent->panes[++recent->newest % YARD_PANES];
        pane->count = pane->total = 0;
    }
    return &recent->panes[recent->newest % YARD_PANES];
}

void yard_recent_hitters_add(yard_recent_hitters *recent, yard_bytes name, uint64_t weight,
                             uint64_t now_ms)
{
    pthread_mutex_lock(&recent->lock);
    yard_hitters_add(slide(recent, now_ms), name, weight);
    pthread_mutex_unlock(&recent->lock);
}

void yard_recent_hitters_rank(yard_recent_hitters *recent, uint64_t now_ms, yard_ranking *ranking)
{
    pthread_mutex_lock(&recent->lock);
    slide(recent, now_ms);
    rank(recent->panes, YARD_PANES, ranking);
    pthread_mutex_unlock(&recent->lock);
}
