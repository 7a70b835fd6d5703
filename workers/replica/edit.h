/* Applies the entries of `edits`. An outcome depends on nothing but the entries before it, and on
 * the entry's verdict.
 *
 * Releases differ in what they can read, and all must give a stored edit the same outcome. Every
 * release reads the edits of level1.h. Any other edit has a verdict in Redis, set by the first
 * worker to meet it and followed by all: see queue/verdicts.h. So a new field, operation or value
 * needs only its row in request.c or changes.c, since a table refuses all that it does not know. A
 * refusal that comes after reading, from the state of a world, must stay in every release, unless
 * it is `unsupported`. */
#pragma once
#include "workers/replica/operations.h"

typedef enum {
    YARD_VERDICT_OWN,     /* no other release shares the edits */
    YARD_VERDICT_UNKNOWN, /* it has not been asked for */
    YARD_VERDICT_ACCEPTED,
    YARD_VERDICT_REFUSED,
    YARD_VERDICT_SKIPPED, /* it fails without being read */
} yard_verdict;

typedef enum {
    YARD_EDIT_APPLIED,
    YARD_EDIT_REFUSED,
    /* Refused because this release lacks a feature. A later one must be told to skip it. */
    YARD_EDIT_NOT_BUILT,
    /* This worker cannot say what the outcome is, so it must stop; the fault says why. */
    YARD_EDIT_IMPOSSIBLE,
    /* Nothing was done. Apply it again with its verdict. */
    YARD_EDIT_NEEDS_VERDICT,
    /* Nothing was done, since it would take too long. */
    YARD_EDIT_STOPPED,
} yard_edit_result;

/* Sets `outcome` to the reply after its opening, and `fault` unless the edit is applied. */
yard_edit_result yard_edit_apply(yard_replica *replica, const yard_entry *entry,
                                 yard_verdict verdict, yard_text *outcome, yard_fault *fault);

/* The same within a limit. */
yard_edit_result yard_edit_try(yard_replica *replica, const yard_entry *entry, yard_verdict verdict,
                               yard_patience patience, yard_text *outcome, yard_fault *fault);

/* The same for an entry that has a typed request in place of a body, and that no other release
 * shares. A NULL request is refused with the fault that is already set. */
yard_edit_result yard_edit_apply_request(yard_replica *replica, const yard_entry *entry,
                                         const yard_edit_request *request, yard_text *outcome,
                                         yard_fault *fault);

/* Whether an entry needs a verdict and, if so, whether this release can read it under the widest
 * limits. False if memory ran out. */
bool yard_edit_examine(const yard_entry *entry, bool *needs_verdict, bool *is_readable);
