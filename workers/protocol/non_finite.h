/* Numbers that are not finite, which JSON cannot hold but its writers still produce. */
#pragma once
#include "workers/protocol/text.h"

/* Copies a body, with null in place of NaN, Infinity and any number that overflows. */
void yard_put_non_finite_as_null(yard_text *copy, yard_bytes body);
