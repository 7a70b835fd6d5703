/* How many CPUs this process can keep busy, and how much memory it may use. */
#pragma once
#include <stdint.h>

/* Those it may run on, or fewer if a control group limits its time. */
unsigned yard_usable_cpus(void);

/* The machine's bytes, or fewer if a control group limits them. */
uint64_t yard_usable_memory(void);

/* The tightest limit on a control group and its ancestors, or 0 for none: CPUs rounded up if the
 * controller is "cpu", and bytes if it is "memory". `root` is where the groups are mounted, and
 * `group` a path below it that begins with '/'. */
uint64_t yard_cgroup_limit(const char *root, const char *group, const char *controller);
