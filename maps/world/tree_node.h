/* What the nodes of a world's trees have in common. A node begins as a draft, which one thread owns
 * and may write. Sealing makes it immutable, and hash-conses it over the whole process. So equal
 * parts of worlds are held once however they came, by a fork, an edit or an archive, and in
 * whichever partition.
 *
 * These are not yard_interned, which count against a cache and may suspend a thread that releases
 * them. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "maps/base/index.h"

/* The first member of every node. */
typedef struct {
    yard_index_entry entry; /* its key is the hash of all that is in and below the node */
    atomic_uint references;
    bool is_draft;
} yard_tree_node;

#define YARD_DRAFT_NODE ((yard_tree_node){.references = 1, .is_draft = true})

/* The sealed nodes of one kind of tree. */
typedef struct {
    pthread_mutex_t lock;
    yard_index index;
} yard_sealed_nodes;

/* Returns the draft, sealed. Or returns a new reference to an equal node that was there first, and
 * the caller releases the draft. */
void *yard_tree_node_seal(yard_sealed_nodes *sealed, yard_tree_node *draft, yard_hash hash);

static inline void yard_tree_node_retain(yard_tree_node *node)
{
    atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
}

/* Drops a reference. True if it was the last, and the caller must free the node. */
bool yard_tree_node_release(yard_sealed_nodes *sealed, yard_tree_node *node);
