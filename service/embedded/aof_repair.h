/* Makes the embedded Redis's append-only file (AOF) loadable after a power cut, which can leave its
 * end cut short, zero-filled or garbled. redis-check-aof cannot tell that from damage to edits that
 * were acknowledged, and repairs only the last of the AOF's files. */
#pragma once
#include <stdbool.h>

#include "workers/runtime/base/log.h"

/* Cuts off what follows the last complete command or transaction, keeps it in a file in
 * `data_folder`, and logs that. It changes nothing, and fails, if part of what had been synced
 * would go. Creates the AOF's folder if need be. No Redis may be using it. False after complaining.
 */
bool yard_aof_repair(const char *data_folder, const yard_logger *logger);
