/* Which worker of a partition is a world's *home*: the one that keeps the world's structures, so
 * that the workers' caches add up and an edit is repaired once.
 *
 * It is chosen by weighted rendezvous hashing. Each worker draws a score from its name and the
 * world's, and the best score wins. So workers that know the same members agree without asking each
 * other, and one that comes or goes moves only its own share of the worlds. They learn of a change
 * up to a heartbeat apart. Meanwhile they may disagree, which costs a build and nothing else. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "queue/registration.h"

/* A set of worker states, as bits. */
typedef unsigned yard_member_states;

enum {
    YARD_HOMES_NOW = 1u << YARD_MEMBER_SERVING | 1u << YARD_MEMBER_LEAVING,
    /* Once those that are warming have finished, and those that are leaving have gone. */
    YARD_HOMES_NEXT = 1u << YARD_MEMBER_WARMING | 1u << YARD_MEMBER_SERVING,
};

/* The world's home among the members that are in one of the states. NULL if none is. */
const yard_member *yard_home_among(const yard_member_list *members, yard_member_states states,
                                   const char *world);

typedef struct {
    yard_token self;
    atomic_bool has_other_homes;
    pthread_mutex_t lock; /* guards `members` */
    yard_member_list members;
} yard_homes;

void yard_homes_init(yard_homes *homes, yard_token self);
void yard_homes_destroy(yard_homes *homes);

/* Takes the members that a heartbeat found, and leaves the previous ones in their place. */
void yard_homes_update(yard_homes *homes, yard_member_list *members);

/* True if another worker is the world's home, which is then stored in `home`. For any thread. It
 * costs one atomic load while no other worker serves the partition. */
bool yard_homes_is_elsewhere(yard_homes *homes, const char *world, yard_token *home);
