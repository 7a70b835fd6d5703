/* What the allocator's wrappers call. Each thread draws *credit* from the total and from its
 * account in batches, so that most allocations touch nothing that is shared. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Before allocating a block. False if the thread's job is refused, which needs `may_refuse`. */
bool yard_charge(size_t bytes, bool may_refuse);

/* After freeing one. */
void yard_refund(size_t bytes);

/* After malloc has failed: whether to try again. `attempt` counts from 0. */
bool yard_charge_recover(size_t bytes, bool may_refuse, unsigned attempt);
