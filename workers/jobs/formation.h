/* The op `formation`: what it shares with the typed C call. Its table is
 * yard_op_formation.options, whose struct begins with a yard_formation_request. */
#pragma once
#include "maps/crowd/formation/formation.h"
#include "workers/jobs/op.h"

extern const yard_option_table yard_unit_table;

/* yard_formation_plan, within the protocol's limits. The request's profile must be set. */
bool yard_formation_answer(yard_cache *cache, const yard_snapshot *world, yard_searcher *searcher,
                           const yard_formation_request *asked, yard_formation *formation,
                           yard_fault *fault);

yard_answer yard_slot_answer(yard_slot_status status);
