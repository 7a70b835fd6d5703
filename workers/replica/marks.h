/* What a replica knows of its pending edits, for its own files. All of it needs the lock. */
#pragma once
#include "workers/replica/replica.h"

/* Says that pending edits involve a world, a token or a client, or that one was previewed. A
 * world's key is yard_name_hash. */
typedef struct yard_mark {
    yard_index_entry entry;
    TAILQ_ENTRY(yard_mark) by_age;
    yard_id last;         /* it goes when this edit has been applied */
    yard_id held_from;    /* the first of the edits whose effect on it is not known, or 0-0 */
    yard_world preview;   /* a world's, as the edits before that one leave it; else zero */
    yard_id counted_from; /* a client has had `previews` since this edit */
    size_t previews;
    char name[];
} yard_mark;

static inline yard_hash yard_edit_key(yard_id edit)
{
    return yard_hash_extend(yard_name_hash("edit "), &edit, sizeof edit);
}

static inline yard_mark *yard_mark_find(const yard_replica *replica, yard_hash key)
{
    return yard_index_find(&replica->pending.marks, key);
}

/* Accepts NULL. */
static inline bool yard_mark_is_held(const yard_mark *mark)
{
    return mark && yard_id_is_set(mark->held_from);
}
