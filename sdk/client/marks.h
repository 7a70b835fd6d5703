/* What a client knows of the worlds that it has edited: a mark for each. */
#pragma once
#include <sys/queue.h>

#include "maps/base/entry.h"

typedef struct yard_mark {
    const char *world;
    TAILQ_ENTRY(yard_mark) by_age;
    uint64_t number;      /* of the latest edit that succeeded */
    yard_id version;      /* what that gave, for jobs' `after` */
    yard_id unreplayable; /* the latest edit that has left the journal */
    uint64_t intact_in;   /* the last recovery that found one of its edits in Redis */
    bool is_lost;         /* it may lack an edit that cannot be sent again */
} yard_mark;

typedef struct {
    void *tree;
    TAILQ_HEAD(, yard_mark) by_age;
    size_t count;
} yard_marks;

void yard_marks_init(yard_marks *marks);
void yard_marks_clear(yard_marks *marks);

/* NULL if there is none. */
yard_mark *yard_marks_find(const yard_marks *marks, const char *world);

/* Finds or adds one, and may drop the one that was touched longest ago. NULL if the name is empty
 * or memory ran out. */
yard_mark *yard_marks_touch(yard_marks *marks, const char *world);

/* Accepts NULL. */
void yard_marks_remove(yard_marks *marks, yard_mark *mark);
