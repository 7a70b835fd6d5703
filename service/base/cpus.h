/* How many CPUs this process can keep busy, and how much memory it may use. */
#pragma once
#include <stdint.h>

/* Those it may run on, or fewer if a control group limits its time. */
unsigned yard_usable_cpus(void);

/* The tightest limit on a control group and its ancestors, in CPUs rounded up, or 0 for none.
 * `root` is where the groups are mounted, and `group` a path below it that begins with '/'. */
unsigned yard_cgroup_cpu_limit(const char *root, const char *group);

/* The machine's bytes, or fewer if a control group limits them. */
uint64_t yard_usable_memory(void);

/* As yard_cgroup_cpu_limit, in bytes. */
uint64_t yard_cgroup_memory_limit(const char *root, const char *group);
