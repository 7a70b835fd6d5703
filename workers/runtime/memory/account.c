#include "workers/runtime/memory/account.h"

#include "maps/base/clock.h"
#include "workers/runtime/memory/limit.h"
#include "workers/runtime/memory/oversized.h"
#include "workers/runtime/memory/usage.h"

enum {
    /* Parts of the limit. */
    ALLOWANCE_PART = 256, /* what a small job may hold, and so the most that waiting wastes */
    BODIES_PART = 8,
    MIN_ALLOWANCE = 1 << 20,

    /* Small blocks are also allocated under the caches' locks, where waiting cannot help. */
    SMALL_BLOCK = 256 << 10,
    SMALL_BLOCK_WAIT_MS = 20,
    WAIT_MS = 200,
    UNWINDING_MS = 1000,     /* that an edit waits for the jobs that it has stopped */
    MAX_RECOVERIES = 10,     /* from a failed malloc, outside a job */
    MAX_LONE_REFUSALS = 2,   /* since small jobs may have had the room just then */
    MAX_HASTY_REFUSALS = 16, /* with those that came before evicting had ended */

    /* An edit or a checkpoint may hold much of the room for a while. */
    CROWDING_PART = 8, /* of the room; a job that needs more than the rest does not wait for it */
    PATIENCE_MS = 3000,
    RETRY_MS = 200,
};

typedef TAILQ_HEAD(, yard_account) account_list;

static atomic_size_t body_bytes;

static struct {
    pthread_mutex_t lock; /* nothing is allocated while it is held */
    pthread_cond_t run_ended;
    account_list waiting, large;
    int64_t recent_peak; /* of large jobs; 0 before the first has ended */
    int64_t shortfall;   /* of the large jobs' room, when they last ran out; it fades */
    uint64_t crowded_since_ms, crowded_ms; /* see may_clear; 0 once a large job has fitted */
    uint64_t reruns, too_large;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER,
         .run_ended = PTHREAD_COND_INITIALIZER,
         .waiting = TAILQ_HEAD_INITIALIZER(all.waiting),
         .large = TAILQ_HEAD_INITIALIZER(all.large)};

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t allowance(void)
{
    return greater(yard_memory_at(YARD_MARK_LIMIT) / ALLOWANCE_PART, MIN_ALLOWANCE);
}

/* Reservations. These are called with the lock. */

static int64_t reservation_of(const yard_account *account)
{
    /* A job that has not run to its end is likely to need what the last ones did. */
    int64_t room = yard_memory_at(YARD_MARK_LARGE_JOBS);
    int64_t likely = all.recent_peak ? all.recent_peak : room / 8;
    return greater(greater(account->need, account->bytes), likely < room / 4 ? likely : room / 4);
}

static bool has_client(const account_list *list, const yard_account *end, uint64_t client)
{
    for (const yard_account *one = TAILQ_FIRST(list); one != end; one = TAILQ_NEXT(one, in_state))
        if (one->client == client)
            return true;
    return false;
}

static void move_to(yard_account *account, yard_account_state state)
{
    account_list *const lists[] = {
        [YARD_ACCOUNT_WAITING] = &all.waiting, [YARD_ACCOUNT_LARGE] = &all.large};
    if (account->state != YARD_ACCOUNT_SMALL)
        TAILQ_REMOVE(lists[account->state], account, in_state);
    if (state != YARD_ACCOUNT_SMALL)
        TAILQ_INSERT_TAIL(lists[state], account, in_state);
    account->state = state;
}

static void send_to_back(uint64_t client)
{
    account_list own = TAILQ_HEAD_INITIALIZER(own);
    for (yard_account *one = TAILQ_FIRST(&all.waiting), *next; one; one = next) {
        next = TAILQ_NEXT(one, in_state);
        if (one->client == client) {
            TAILQ_REMOVE(&all.waiting, one, in_state);
            TAILQ_INSERT_TAIL(&own, one, in_state);
        }
    }
    TAILQ_CONCAT(&all.waiting, &own, in_state);
}

/* Each client's jobs go in order. A client that has a reservation gets another only from the first
 * half of the room. One that has none is never passed, so even the largest job gets its turn. */
static yard_account *next_to_reserve(void)
{
    int64_t room = yard_memory_at(YARD_MARK_LARGE_JOBS) - all.shortfall;
    int64_t reserved = 0;
    yard_account *one;
    TAILQ_FOREACH(one, &all.large, in_state)
    reserved += reservation_of(one);
    TAILQ_FOREACH(one, &all.waiting, in_state)
    {
        int64_t total = reserved + reservation_of(one);
        if (!has_client(&all.large, NULL, one->client))
            return TAILQ_EMPTY(&all.large) || total <= room - room / 4 ? one : NULL;
        if (total <= room / 2 && !has_client(&all.waiting, one, one->client))
            return one;
    }
    return NULL;
}

/* `running` needs no waking, and may be NULL. */
static void grant_reservations(const yard_account *running)
{
    for (yard_account *next; (next = next_to_reserve());) {
        move_to(next, YARD_ACCOUNT_LARGE);
        send_to_back(next->client);
        if (next != running)
            yard_memory_wake();
    }
}

/* For a lone job that was refused: whether what holds the rest of the room may yet go. Jobs share
 * the wait, so a backlog on a worker that stays full is answered without delay. */
static bool may_clear(yard_account *account, uint64_t now_ms)
{
    if (all.crowded_ms == 0 || now_ms > all.crowded_ms + PATIENCE_MS)
        all.crowded_since_ms = now_ms;
    all.crowded_ms = now_ms;
    /* One whose runs are longer than the wait must not begin it again each time. */
    if (account->patience_ends_ms == 0)
        account->patience_ends_ms = all.crowded_since_ms + PATIENCE_MS;
    return now_ms < account->patience_ends_ms;
}

/* Refusals. These take the lock. */

static bool reserve(yard_account *account, int64_t total)
{
    pthread_mutex_lock(&all.lock);
    if (account->state == YARD_ACCOUNT_SMALL) {
        account->need = total;
        move_to(account, YARD_ACCOUNT_WAITING);
        grant_reservations(account);
    }
    bool ok = account->state == YARD_ACCOUNT_LARGE;
    if (!ok)
        account->is_refused = true;
    pthread_mutex_unlock(&all.lock);
    return ok;
}

/* `has_evicted` if all that was idle has gone. Returns false. */
static bool refuse(yard_account *account, int64_t total, bool has_evicted)
{
    int64_t room = yard_memory_at(YARD_MARK_LARGE_JOBS);
    pthread_mutex_lock(&all.lock);
    bool is_first = !atomic_exchange(&account->is_refused, true);
    bool is_large = account->state == YARD_ACCOUNT_LARGE;
    bool is_alone =
        is_large && TAILQ_FIRST(&all.large) == account && !TAILQ_NEXT(account, in_state);
    uint64_t now_ms = yard_clock_ms();
    if (is_first && is_alone && total <= room - room / CROWDING_PART &&
        may_clear(account, now_ms)) {
        account->retry_ms = now_ms + RETRY_MS;
    } else if (is_first && is_alone) {
        account->lone_refusals += has_evicted ? MAX_HASTY_REFUSALS / MAX_LONE_REFUSALS : 1;
        bool is_only_job = body_bytes == account->body_bytes;
        account->can_never_fit =
            account->lone_refusals >= MAX_HASTY_REFUSALS || (has_evicted && is_only_job);
    } else if (is_first && is_large && has_evicted) {
        all.shortfall = room;
        for (yard_account *one = TAILQ_FIRST(&all.large); one; one = TAILQ_NEXT(one, in_state))
            all.shortfall = greater(all.shortfall - greater(one->bytes, 0), 0);
    }
    account->can_never_fit |= total > room;
    if (is_first && account->need < room)
        account->need = 2 * greater(account->need, total);
    pthread_mutex_unlock(&all.lock);
    return false;
}

/* Refuses the large jobs that are running, and waits for them to unwind. False if there were none,
 * or if they had been refused already and did not end. */
static bool stop_large_jobs(void)
{
    uint64_t give_up_ms = yard_clock_ms() + UNWINDING_MS;
    bool has_stopped = false;
    pthread_mutex_lock(&all.lock);
    for (bool is_waiting = true; is_waiting && yard_clock_ms() < give_up_ms;) {
        is_waiting = false;
        for (yard_account *one = TAILQ_FIRST(&all.large); one; one = TAILQ_NEXT(one, in_state)) {
            if (one->has_reply || one->bytes <= 0)
                continue;
            has_stopped |= !atomic_exchange(&one->is_refused, true);
            is_waiting = has_stopped;
        }
        if (is_waiting)
            yard_wait_on(&all.run_ended, &all.lock, SMALL_BLOCK_WAIT_MS);
    }
    pthread_mutex_unlock(&all.lock);
    return has_stopped;
}

static bool reclaim_for(int64_t bytes)
{
    return yard_memory_reclaim(bytes, bytes < SMALL_BLOCK ? SMALL_BLOCK_WAIT_MS : WAIT_MS);
}

static void take_regardless(int64_t bytes)
{
    if (yard_memory_take(bytes, YARD_MARK_FULL))
        return;
    reclaim_for(bytes);
    if (yard_memory_take(bytes, YARD_MARK_FULL))
        return;
    if (stop_large_jobs())
        reclaim_for(bytes);
    yard_usage_add(bytes);
}

bool yard_account_take(yard_account *account, int64_t bytes)
{
    if (!account) {
        take_regardless(bytes);
        return true;
    }
    int64_t room = yard_memory_at(YARD_MARK_LARGE_JOBS);
    int64_t total = account->bytes + bytes;
    bool is_small = room == 0 || (account->state == YARD_ACCOUNT_SMALL && total <= allowance());
    if (account->is_refused)
        return false;
    if (!is_small && total > room)
        return refuse(account, total, false);
    if (!is_small && account->state != YARD_ACCOUNT_LARGE && !reserve(account, total))
        return false;
    yard_memory_mark mark = is_small ? YARD_MARK_SMALL_JOBS : YARD_MARK_LARGE_JOBS;
    if (!yard_memory_take(bytes, mark)) {
        bool has_evicted = reclaim_for(bytes);
        if (!yard_memory_take(bytes, mark))
            return refuse(account, total, has_evicted);
    }
    account->bytes += bytes;
    if (total > account->peak)
        account->peak = total;
    return true;
}

bool yard_account_recover(yard_account *account, int64_t bytes, unsigned attempt)
{
    int64_t limit = yard_memory_at(YARD_MARK_LIMIT);
    if (limit == 0)
        return false;
    if (account)
        return (attempt == 0 && yard_memory_reclaim(limit, WAIT_MS)) ||
               refuse(account, account->bytes, attempt > 0);
    if (attempt >= MAX_RECOVERIES || bytes > limit)
        return false;
    /* Unsent replies and small jobs go by themselves, given a little time. */
    if (attempt > 0 && !stop_large_jobs()) {
        pthread_mutex_lock(&all.lock);
        yard_wait_on(&all.run_ended, &all.lock, WAIT_MS);
        pthread_mutex_unlock(&all.lock);
    }
    yard_memory_reclaim(limit, WAIT_MS);
    return true;
}

void yard_account_open(yard_account *account, uint64_t client, size_t bytes)
{
    *account = (yard_account){.client = client, .body_bytes = bytes};
    body_bytes += bytes;
}

bool yard_account_begin_build(yard_account *account, uint64_t build)
{
    /* A job that holds much of its own proves nothing about the build. */
    account->build = account->bytes <= allowance() ? build : 0;
    if (!yard_is_oversized(build))
        return true;
    account->build = 0;
    pthread_mutex_lock(&all.lock);
    account->is_refused = account->can_never_fit = true;
    pthread_mutex_unlock(&all.lock);
    return false;
}

static void learn_from(const yard_account *account)
{
    all.recent_peak = greater(account->peak, all.recent_peak - all.recent_peak / 4);
    all.shortfall -= all.shortfall / 16;
    all.crowded_ms = 0;
}

yard_run_verdict yard_account_end_run(yard_account *account, bool has_failed)
{
    /* A job may survive a failed allocation, or be refused after its last stop check. */
    bool was_stopped = has_failed && account->is_refused;
    if (!was_stopped && account->state == YARD_ACCOUNT_SMALL)
        return YARD_RUN_STANDS;
    yard_run_verdict verdict = YARD_RUN_STANDS;
    pthread_mutex_lock(&all.lock);
    if (was_stopped)
        verdict = account->can_never_fit ? YARD_RUN_TOO_LARGE : YARD_RUN_AGAIN;
    all.reruns += verdict == YARD_RUN_AGAIN;
    all.too_large += verdict == YARD_RUN_TOO_LARGE;
    if (verdict == YARD_RUN_TOO_LARGE && account->build)
        yard_oversized_note(account->build);
    account->build = 0;
    if (verdict == YARD_RUN_AGAIN) {
        account->need = greater(account->need, account->peak);
        account->bytes = account->peak = 0;
        account->is_refused = account->has_reply = false;
        if (account->state != YARD_ACCOUNT_WAITING)
            move_to(account, YARD_ACCOUNT_WAITING);
    } else if (has_failed || account->state == YARD_ACCOUNT_WAITING) {
        move_to(account, YARD_ACCOUNT_SMALL);
    } else {
        /* It keeps its reservation, since sending the reply takes a copy of it. */
        account->has_reply = true;
        learn_from(account);
    }
    grant_reservations(NULL);
    pthread_cond_broadcast(&all.run_ended);
    pthread_mutex_unlock(&all.lock);
    return verdict;
}

bool yard_account_must_wait(const yard_account *account)
{
    uint64_t retry_ms = account->retry_ms;
    return account->state == YARD_ACCOUNT_WAITING || (retry_ms != 0 && yard_clock_ms() < retry_ms);
}

void yard_account_close(yard_account *account)
{
    body_bytes -= account->body_bytes;
    if (account->state == YARD_ACCOUNT_SMALL)
        return;
    pthread_mutex_lock(&all.lock);
    move_to(account, YARD_ACCOUNT_SMALL);
    grant_reservations(NULL);
    pthread_mutex_unlock(&all.lock);
}

size_t yard_accounts_body_room(void)
{
    size_t share = (size_t)yard_memory_at(YARD_MARK_LIMIT) / BODIES_PART;
    size_t held = body_bytes;
    if (share == 0)
        return SIZE_MAX;
    return held < share ? share - held : 0;
}

yard_account_stats yard_accounts_read_stats(void)
{
    pthread_mutex_lock(&all.lock);
    yard_account_stats stats = {
        .body_bytes = body_bytes, .reruns = all.reruns, .too_large = all.too_large};
    for (const yard_account *one = TAILQ_FIRST(&all.large); one; one = TAILQ_NEXT(one, in_state)) {
        stats.large_jobs++;
        stats.large_bytes += (size_t)greater(one->bytes, 0);
    }
    for (const yard_account *one = TAILQ_FIRST(&all.waiting); one; one = TAILQ_NEXT(one, in_state))
        stats.waiting_jobs++;
    pthread_mutex_unlock(&all.lock);
    return stats;
}
