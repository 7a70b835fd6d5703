/* What the heartbeat does for operators: it keeps the figures of usage.h up to date, and
 * logs the warnings that no one job gives rise to. */
#pragma once
#include "workers/runtime/partition.h"

/* Call it after each beat. False if the connection failed. */
bool yard_role_watch(yard_role *role);
