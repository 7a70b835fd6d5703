/* The worlds of a replica in order of name: a treap of their lineages, ranked by the names' hashes.
 * Each node also has the range of the expiries below it, so a search for worlds that exist, or for
 * those that have expired, passes over the others. NULL is an empty one. */
#pragma once
#include <stdint.h>

struct yard_lineage;

/* A lineage's node. */
typedef struct {
    struct yard_lineage *sides[2]; /* the names before its own, and those after */
    uint64_t expiry_ms;            /* its world's; 0 if it is not in the directory */
    uint64_t first_expiry_ms, last_expiry_ms;
} yard_listing;

/* Adds or updates a lineage, or removes it if `expiry_ms` is 0. */
void yard_directory_set(struct yard_lineage **directory, struct yard_lineage *lineage,
                        uint64_t expiry_ms);

/* The first world that exists at `now_ms` and whose name is `from` or later, or NULL. */
struct yard_lineage *yard_directory_seek(struct yard_lineage *directory, const char *from,
                                         uint64_t now_ms);

/* A world that expires first, or NULL if there are none. */
struct yard_lineage *yard_directory_first_to_expire(struct yard_lineage *directory);
