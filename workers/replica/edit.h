/* Applies the entries of `edits`. An outcome depends on nothing but the entries before it. */
#pragma once
#include "workers/protocol/text.h"
#include "workers/replica/replica.h"

typedef enum {
    YARD_EDIT_APPLIED,
    YARD_EDIT_REFUSED,
    /* Refused because this release lacks a feature. A later one must be told to skip it. */
    YARD_EDIT_NOT_BUILT,
    /* This worker cannot say what the outcome is, so it must stop; the fault says why. */
    YARD_EDIT_IMPOSSIBLE,
} yard_edit_result;

/* Sets `outcome` to the reply after its opening. A skipped entry fails without being read. */
yard_edit_result yard_edit_apply(yard_replica *replica, const yard_entry *entry, bool skipped,
                                 yard_text *outcome, yard_fault *fault);
