#include "workers/runtime/base/labels.h"

#include <stdio.h>
#include <string.h>

/* YARD_LABELS if the name can have none. */
static size_t take_slot(yard_labels *labels, bool is_heavy, uint64_t now_ms)
{
    if (labels->count < (is_heavy ? YARD_LABELS : YARD_LABELS / 2))
        return labels->count++;
    if (!is_heavy || !yard_rate_limit_allows(&labels->reuse, 1, YARD_RELABEL_MS, now_ms))
        return YARD_LABELS;
    size_t stalest = 0;
    for (size_t slot = 1; slot < YARD_LABELS; slot++)
        if (labels->heavy_ms[slot] < labels->heavy_ms[stalest])
            stalest = slot;
    return stalest;
}

bool yard_labels_admit(yard_labels *labels, const char *name, bool is_heavy, uint64_t now_ms)
{
    size_t slot = 0;
    while (slot < labels->count && strcmp(labels->names[slot], name) != 0)
        slot++;
    if (slot == labels->count) {
        slot = take_slot(labels, is_heavy, now_ms);
        if (slot == YARD_LABELS)
            return false;
        snprintf(labels->names[slot], sizeof *labels->names, "%s", name);
    }
    if (is_heavy)
        labels->heavy_ms[slot] = now_ms;
    return true;
}
