/* Stands between a socket and the parser of replies, and can withhold large strings. Redis reads
 * entries by count alone, so without it a few huge entries would take any amount of memory. */
#pragma once
#include "maps/base/bytes.h"

enum { YARD_FILTER_BYTES = 1 << 16, YARD_ALWAYS_KEPT_BYTES = 1 << 14 };

/* Zeroed, it is at the start of a reply and withholds nothing. */
typedef struct {
    /* While this is set, strings longer than YARD_ALWAYS_KEPT_BYTES use up the allowance. One that
     * does not fit in it becomes an integer, which is its length. */
    bool is_limited;
    size_t allowance;

    size_t string_left; /* bytes of the current string that are still to come */
    bool is_withholding;
    size_t from, to; /* the bytes that have been received and not passed on */
    char bytes[YARD_FILTER_BYTES];
} yard_reply_filter;

void yard_reply_filter_reset(yard_reply_filter *filter);

/* The next bytes for the parser; none if more must be received. Ask only when the parser needs
 * them, so that a large string is judged by the allowance of its own reply. */
yard_bytes yard_reply_filter_next(yard_reply_filter *filter);

/* Makes room, from `bytes + to` on, and says how much. Add what was received to `to`. */
size_t yard_reply_filter_make_room(yard_reply_filter *filter);
