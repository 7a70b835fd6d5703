#include "workers/replica/tokens.h"

#include <stdlib.h>
#include <string.h>

const yard_once *yard_tokens_find(const yard_tokens *tokens, const char *token, uint64_t now_ms)
{
    const yard_once *found = yard_index_find(&tokens->latest, yard_hash_of(token, strlen(token)));
    return found && now_ms <= found->expires_ms ? found : NULL;
}

bool yard_tokens_add(yard_tokens *tokens, const char *token, yard_id edit, uint64_t expires_ms,
                     const char *outcome, const yard_fault *refusal)
{
    const char *message = refusal ? refusal->message : "";
    yard_once *added =
        malloc(sizeof *added + strlen(token) + strlen(outcome) + strlen(message) + 3);
    if (!added)
        return false;
    *added = (yard_once){.entry.key = yard_hash_of(token, strlen(token)),
                         .edit = edit,
                         .expires_ms = expires_ms,
                         .code = refusal ? refusal->code : YARD_NO_FAULT};
    char *next = stpcpy(added->token, token) + 1;
    added->outcome = next;
    added->message = next = stpcpy(next, outcome) + 1;
    stpcpy(next, message);

    const yard_once *expired = yard_index_find(&tokens->latest, added->entry.key);
    if (expired)
        yard_index_remove(&tokens->latest, &expired->entry);
    yard_index_add(&tokens->latest, &added->entry);
    *(tokens->oldest ? &tokens->newest->next : &tokens->oldest) = added;
    tokens->newest = added;
    return true;
}

static void drop_oldest(yard_tokens *tokens)
{
    yard_once *oldest = tokens->oldest;
    if (yard_index_find(&tokens->latest, oldest->entry.key) == oldest)
        yard_index_remove(&tokens->latest, &oldest->entry);
    tokens->oldest = oldest->next;
    free(oldest);
}

void yard_tokens_forget(yard_tokens *tokens, uint64_t now_ms)
{
    while (tokens->oldest && tokens->oldest->expires_ms < now_ms)
        drop_oldest(tokens);
}

void yard_tokens_clear(yard_tokens *tokens)
{
    while (tokens->oldest)
        drop_oldest(tokens);
    yard_index_clear(&tokens->latest, NULL);
}
