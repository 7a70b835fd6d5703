/* How much memory the process uses, as an upper bound on its resident size.
 *
 * The allocator's wrappers count the bytes of live blocks. Two things are resident beside those:
 * blocks that were freed but are still *retained* by malloc, and an *overhead* of code, stacks and
 * partly used pages. Trimming returns the former to the kernel, and then measures the latter. */
#pragma once
#include <stdint.h>

/* Counts blocks as live or, if `bytes` is negative, as freed and retained. */
void yard_usage_add(int64_t bytes);

/* Takes back a count for which no block was allocated. */
void yard_usage_cancel(int64_t bytes);

/* Live blocks and the overhead. */
int64_t yard_usage_bytes(void);

int64_t yard_usage_retained(void);

/* It may take tens of milliseconds. One thread at a time may call it. */
void yard_usage_trim(void);
