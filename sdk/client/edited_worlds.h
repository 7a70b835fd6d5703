/* The worlds that a client has edited: for each, the version that its jobs must see, and whether it
 * has lost an edit. A table by name that drops the least recently edited when it is full. */
#pragma once
#include <sys/queue.h>

#include "maps/base/entry.h"

typedef struct yard_edited_world {
    const char *world;
    TAILQ_ENTRY(yard_edited_world) by_age;
    uint64_t number;      /* of the latest edit that succeeded */
    yard_id version;      /* what that gave, for jobs' `after` */
    yard_id unreplayable; /* the latest edit that has left the journal */
    uint64_t intact_in;   /* the last recovery that found one of its edits in Redis */
    bool is_lost;         /* it may lack an edit that cannot be sent again */
} yard_edited_world;

typedef struct {
    void *tree;
    TAILQ_HEAD(, yard_edited_world) by_age;
    size_t count;
} yard_edited_worlds;

void yard_edited_worlds_init(yard_edited_worlds *worlds);
void yard_edited_worlds_clear(yard_edited_worlds *worlds);

/* NULL if there is none. */
yard_edited_world *yard_edited_worlds_find(const yard_edited_worlds *worlds, const char *world);

/* Finds or adds one, and may drop the one that was touched longest ago. NULL if the name is empty
 * or memory ran out. */
yard_edited_world *yard_edited_worlds_touch(yard_edited_worlds *worlds, const char *world);

/* Accepts NULL. */
void yard_edited_worlds_remove(yard_edited_worlds *worlds, yard_edited_world *edited);
