/* The outcomes of recent edits that had a `once` token. A zeroed set is empty. */
#pragma once
#include "maps/base/entry.h"
#include "maps/base/index.h"
#include "workers/protocol/fault.h"

typedef struct yard_once {
    yard_index_entry entry;
    struct yard_once *next; /* in the order of their edits */
    yard_id edit;
    uint64_t expires_ms; /* fixed when it is made, so a later change of limits cannot blur it */
    const char *outcome;
    yard_fault_code code; /* with `message`, the refusal in `outcome`; a checkpoint keeps neither */
    const char *message;
    char token[];
} yard_once;

typedef struct {
    yard_index latest;
    yard_once *oldest, *newest;
} yard_tokens;

/* NULL if no edit had this token, or it has expired. */
const yard_once *yard_tokens_find(const yard_tokens *tokens, const char *token, uint64_t now_ms);

/* Copies the texts. `refusal` may be NULL. False if memory ran out. */
bool yard_tokens_add(yard_tokens *tokens, const char *token, yard_id edit, uint64_t expires_ms,
                     const char *outcome, const yard_fault *refusal);

/* Frees the oldest tokens while they have expired by `now_ms`. */
void yard_tokens_forget(yard_tokens *tokens, uint64_t now_ms);

void yard_tokens_clear(yard_tokens *tokens);
