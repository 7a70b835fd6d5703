/* How many CPUs this process can keep busy, and how much memory it may use. */
#pragma once
#include <stdint.h>

/* Those it may run on, or fewer if a control group limits its time. */
unsigned yard_usable_cpus(void);

/* The machine's bytes, or fewer if a control group limits them. */
uint64_t yard_usable_memory(void);

/* The bytes that `ulimit -v` or `ulimit -d` allows, or 0 for any number. */
uint64_t yard_address_space_limit(void);

/* In bytes. The last two are 0 if there is no such limit. */
typedef struct {
    uint64_t machine, container, address_space;
} yard_memory_bounds;

yard_memory_bounds yard_read_memory_bounds(void);

/* The container's limit, or else half of the machine. It leaves `for_redis` bytes to an embedded
 * Redis, but keeps a quarter of the whole however much that is. */
uint64_t yard_default_memory_limit(yard_memory_bounds bounds, uint64_t for_redis);

/* The tightest limit on a control group and its ancestors, or 0 for none: CPUs rounded up if the
 * controller is "cpu", and bytes if it is "memory". `root` is where the groups are mounted, and
 * `group` a path below it that begins with '/'. */
uint64_t yard_cgroup_limit(const char *root, const char *group, const char *controller);
