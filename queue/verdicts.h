/* Whether an edit that workers of level 1 cannot read is accepted. The first worker to meet it
 * decides, and Redis keeps the verdict for all others, of any release, until the edit is trimmed.
 *
 * Workers of level 1 know nothing of verdicts. So such an edit is refused if one of them has
 * answered it or is alive, and the first to be accepted is followed by an edit that raises the
 * partition's level, which stops any that come later. */
#pragma once
#include "queue/registration.h"

typedef struct {
    yard_id edit;
    bool is_accepted; /* what this worker would say, and then the verdict */
} yard_edit_verdict;

typedef struct {
    bool may_decide;    /* or else it stores nothing, and keeps its view of an undecided edit */
    bool is_at_level_1; /* the partition, before the first of the edits */
} yard_verdict_terms;

/* The edits must be in order, and leave out none that needs a verdict since the caller's
 * checkpoint. Sets *is_current to false, and no verdict, if the epoch has changed or the edits are
 * trimmed. */
bool yard_verdicts_ask(yard_connection *connection, const yard_registration *registration,
                       yard_verdict_terms terms, yard_edit_verdict *verdicts, size_t count,
                       bool *is_current);
