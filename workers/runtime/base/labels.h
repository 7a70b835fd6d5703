/* Chooses which clients' or worlds' names may be values of a metric's label. Prometheus keeps a
 * series for every value that it has ever seen, so showing the busiest of each scrape would not
 * bound them. Instead a name needs one of YARD_LABELS slots. Half are for any name and the rest for
 * heavy ones, and once all are taken, one an hour may pass to another heavy name. */
#pragma once
#include "maps/base/bytes.h"
#include "workers/runtime/base/rate_limit.h"

enum { YARD_LABELS = 32, YARD_RELABEL_MS = 3600 * 1000 };

/* Zeroed, every slot is free. */
typedef struct {
    size_t count;
    char names[YARD_LABELS][YARD_MAX_NAME + 1];
    uint64_t heavy_ms[YARD_LABELS]; /* when each was last heavy */
    yard_rate_limit reuse;
} yard_labels;

/* Whether this name may be shown. One thread at a time may call it. */
bool yard_labels_admit(yard_labels *labels, const char *name, bool is_heavy, uint64_t now_ms);
