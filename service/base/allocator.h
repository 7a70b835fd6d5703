/* The program's allocator: malloc, with every block counted against the memory limit
 * (workers/runtime/memory). The linker sends the project's own calls here, and Jansson is given
 * hooks. The libraries that games link have none of this. */
#pragma once
#include <stdint.h>

/* Call it before any thread starts, and before Jansson is used. */
void yard_allocator_install(void);

/* Bounds the free memory that malloc keeps, to suit the limit. Call it before starting threads, and
 * again when the limit changes. */
void yard_allocator_tune(uint64_t limit_bytes);
