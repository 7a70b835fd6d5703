/* How many CPUs this process can keep busy. */
#pragma once

/* Those it may run on, or fewer if a control group limits its time. */
unsigned yard_usable_cpus(void);

/* The tightest limit on a control group and its ancestors, in CPUs rounded up, or 0 for none.
 * `root` is where the groups are mounted, and `group` a path below it that begins with '/'. */
unsigned yard_cgroup_cpu_limit(const char *root, const char *group);
