/* The worlds of a replica in order of name: a treap of their lineages, ranked by the names' hashes.
 * Each node also has the range of the expiries below it, so a search for worlds that exist, or for
 * those that have expired, passes over the others. NULL is an empty one. */
#pragma once
#include "workers/replica/lineage.h"

/* Adds or updates a lineage, or removes it if `expiry_ms` is 0. */
void yard_directory_set(yard_lineage **directory, yard_lineage *lineage, uint64_t expiry_ms);

/* The first world that exists at `now_ms` and whose name is `from` or later, or NULL. */
yard_lineage *yard_directory_seek(yard_lineage *directory, const char *from, uint64_t now_ms);

/* A world that expires first, or NULL if there are none. */
yard_lineage *yard_directory_first_to_expire(yard_lineage *directory);
