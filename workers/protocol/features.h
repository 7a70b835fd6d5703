/* The changes that add, switch or remove a world's named things. */
#pragma once
#include "maps/world/change.h"
#include "workers/protocol/json.h"

/* In the order of yard_feature_kind, then the two that act on any. */
#define YARD_FEATURE_CHANGES "area fence link profile switch remove"

/* `action` is a place in that list. The caller frees the change's points and releases its feature,
 * whether or not this succeeds. */
bool yard_feature_change_read(const yard_json *object, int action, yard_change *change);
