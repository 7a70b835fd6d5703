#include "workers/runtime/memory/account.h"

#include "workers/runtime/memory/limit.h"

static _Thread_local yard_account *charged;
static atomic_size_t body_bytes;

void yard_account_open(yard_account *account, uint64_t client, size_t bytes)
{
    *account = (yard_account){.client = client, .body_bytes = bytes};
    body_bytes += bytes;
}

void yard_account_close(yard_account *account)
{
    body_bytes -= account->body_bytes;
}

yard_account *yard_account_charge(yard_account *account)
{
    yard_account *before = charged;
    charged = account;
    return before;
}

yard_run_verdict yard_account_end_run(yard_account *account, bool has_failed)
{
    return has_failed && account->is_refused ? YARD_RUN_AGAIN : YARD_RUN_STANDS;
}

size_t yard_accounts_body_room(void)
{
    return SIZE_MAX - body_bytes;
}

yard_account_stats yard_accounts_read_stats(void)
{
    return (yard_account_stats){.body_bytes = body_bytes};
}

yard_memory_stats yard_memory_read_stats(void)
{
    return (yard_memory_stats){0};
}
