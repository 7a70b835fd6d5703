#include "workers/replica/edit.h"

#include <inttypes.h>

#include "workers/protocol/json_arena.h"
#include "workers/replica/level1.h"

/* A limit must never stop the short edit that would raise it. */
enum { ALWAYS_ALLOWED_BYTES = 512 };

static bool check_size(const yard_entry *entry, const yard_limits *limits, yard_fault *fault)
{
    size_t size = entry->body.size + entry->data.size;
    int64_t max = limits->max_edit_bytes;
    return size <= ALWAYS_ALLOWED_BYTES || size <= (size_t)max ||
           yard_refuse(fault, YARD_TOO_LARGE,
                       "body and data: %zu bytes is over the limit of %" PRId64, size, max);
}

/* It does not depend on the other fields, which a later level may have added to. */
static bool level_is_too_high(const yard_json *body)
{
    yard_fault ignored;
    yard_json level = yard_json_at(body, "level");
    level.fault = &ignored;
    int64_t wanted = 1;
    if (!yard_json_integer(level, 1, INT32_MAX, &wanted) || wanted <= YARD_FEATURE_LEVEL)
        return false;
    yard_refuse(body->fault, YARD_UNSUPPORTED,
                "the partition needs feature level %" PRId64 " and this release has %d", wanted,
                YARD_FEATURE_LEVEL);
    return true;
}

/* Keeps the body if that parsed it. */
static yard_level1 read_level1(const yard_entry *entry, yard_json *body)
{
    json_auto_t *parsed = NULL;
    const yard_level1 level1 = yard_level1_read(entry, &parsed);
    body->value = parsed ? yard_document_copy(parsed) : NULL;
    return parsed && !body->value ? YARD_LEVEL1_NO_MEMORY : level1;
}

/* Parses the body unless that is done. */
static bool read_request(const yard_entry *entry, yard_json *body, yard_edit_request *request)
{
    return check_size(entry, &request->limits, body->fault) &&
           (body->value || yard_json_parse(entry, body->fault, body)) &&
           yard_edit_request_read(body, entry->data, request);
}

static yard_edit_result refuse(yard_edit *edit)
{
    yard_text_clear(edit->outcome);
    yard_put_error_outcome(edit->outcome, edit->fault);
    if (edit->fault->code == YARD_NO_MEMORY)
        return YARD_EDIT_IMPOSSIBLE;
    if (edit->fault->code == YARD_EXPIRED)
        return YARD_EDIT_STOPPED;
    return edit->fault->code == YARD_UNSUPPORTED ? YARD_EDIT_NOT_BUILT : YARD_EDIT_REFUSED;
}

/* Repeats the outcome that the edit's token has, if any. Otherwise the edit is applied or, if it
 * is not valid, refused with the fault that is already set. */
static yard_edit_result apply_once(yard_edit *edit, bool is_valid)
{
    static const char success[] = "\"status\":\"ok\"";
    yard_replica *replica = edit->replica;
    yard_id id = edit->entry->stream_id;
    const char *token = edit->request->once;
    const yard_once *first = token ? yard_tokens_find(&replica->tokens, token, id.ms) : NULL;
    if (first) {
        yard_put(edit->outcome, first->outcome);
        if (yard_bytes_begin_with(yard_bytes_of(first->outcome), success))
            return YARD_EDIT_APPLIED;
        yard_refuse(edit->fault, first->code, "%s", first->message);
        return YARD_EDIT_REFUSED;
    }
    yard_put(edit->outcome, success);
    yard_edit_result result = YARD_EDIT_APPLIED;
    if (is_valid && yard_edit_operate(edit))
        yard_end_object(edit->outcome);
    else
        result = refuse(edit);
    if (!token || (result != YARD_EDIT_APPLIED && result != YARD_EDIT_REFUSED))
        return result;
    pthread_mutex_lock(&replica->lock);
    if (!yard_tokens_add(&replica->tokens, token, id, id.ms + (uint64_t)replica->limits.history_ms,
                         yard_text_bytes(edit->outcome).at,
                         result == YARD_EDIT_REFUSED ? edit->fault : NULL))
        edit->outcome->out_of_memory = true;
    pthread_mutex_unlock(&replica->lock);
    return result;
}

bool yard_edit_examine(const yard_entry *entry, bool *needs_verdict, bool *is_readable)
{
    yard_fault fault = {0};
    yard_json body = {.fault = &fault};
    yard_edit_request request = {.limits = yard_limits_widest()};
    yard_level1 level1 = read_level1(entry, &body);
    *needs_verdict = level1 != YARD_LEVEL1_READS;
    *is_readable = *needs_verdict && read_request(entry, &body, &request);
    yard_document_free(body.value);
    yard_changes_clear(&request.changes);
    return level1 != YARD_LEVEL1_NO_MEMORY && fault.code != YARD_NO_MEMORY;
}

/* For an accepted edit that was not read: false if the partition's limits are not the cause. */
static bool is_only_over_limits(yard_edit *edit)
{
    bool needs_verdict;
    bool is_readable;
    if (!yard_edit_examine(edit->entry, &needs_verdict, &is_readable))
        return yard_refuse_for_memory(edit->fault);
    yard_fault cause = *edit->fault;
    return is_readable ||
           yard_refuse(edit->fault, YARD_UNSUPPORTED,
                       "a later release accepted this edit, and this one cannot read it: %s",
                       cause.message);
}

/* Reads the entry into `body` and `request`, and does what its verdict allows. */
static yard_edit_result decide(yard_edit *edit, yard_verdict verdict, yard_json *body,
                               yard_edit_request *request)
{
    if (verdict == YARD_VERDICT_SKIPPED) {
        yard_refuse(edit->fault, YARD_FAILED, "an operator skipped this edit");
        return refuse(edit);
    }
    yard_level1 level1 = read_level1(edit->entry, body);
    if (level1 == YARD_LEVEL1_NO_MEMORY) {
        yard_refuse_for_memory(edit->fault);
        return refuse(edit);
    }
    if (level1 != YARD_LEVEL1_READS && verdict == YARD_VERDICT_UNKNOWN)
        return YARD_EDIT_NEEDS_VERDICT;
    bool is_read = read_request(edit->entry, body, request);
    if (request->op == YARD_PARTITION_CONFIGURE && level_is_too_high(body))
        return YARD_EDIT_IMPOSSIBLE;
    if (is_read && verdict != YARD_VERDICT_REFUSED)
        return apply_once(edit, true);
    if (verdict == YARD_VERDICT_ACCEPTED)
        return is_only_over_limits(edit) ? refuse(edit) : YARD_EDIT_IMPOSSIBLE;
    bool uses_token = level1 == YARD_LEVEL1_REFUSES_USING_TOKEN;
    if (is_read)
        yard_refuse(edit->fault, uses_token ? YARD_BAD_REQUEST : YARD_UNSUPPORTED,
                    "a worker of an older release, which cannot read this edit, serves the "
                    "partition; send it again when that one has gone");
    return uses_token ? apply_once(edit, false) : refuse(edit);
}

static yard_edit_result commit(yard_edit *edit, yard_edit_result result)
{
    if (result == YARD_EDIT_IMPOSSIBLE || result == YARD_EDIT_NEEDS_VERDICT ||
        result == YARD_EDIT_STOPPED)
        return result;
    if (edit->outcome->out_of_memory ||
        !yard_replica_commit(edit->replica, edit->entry->stream_id, yard_entry_size(edit->entry))) {
        yard_refuse_for_memory(edit->fault);
        return YARD_EDIT_IMPOSSIBLE;
    }
    return result;
}

yard_edit_result yard_edit_apply(yard_replica *replica, const yard_entry *entry,
                                 yard_verdict verdict, yard_text *outcome, yard_fault *fault)
{
    return yard_edit_try(replica, entry, verdict, (yard_patience){0}, outcome, fault);
}

yard_edit_result yard_edit_try(yard_replica *replica, const yard_entry *entry, yard_verdict verdict,
                               yard_patience patience, yard_text *outcome, yard_fault *fault)
{
    yard_json body = {.fault = fault};
    yard_edit_request request = {.limits = replica->limits};
    yard_edit edit = {replica, entry, &request, fault, outcome, patience};
    yard_text_clear(outcome);
    yard_json_arena arena;
    yard_json_arena_use(&arena);
    yard_edit_result result = decide(&edit, verdict, &body, &request);
    yard_document_free(body.value);
    yard_changes_clear(&request.changes);
    yard_json_arena_use(NULL);
    return commit(&edit, result);
}

yard_edit_result yard_edit_apply_request(yard_replica *replica, const yard_entry *entry,
                                         const yard_edit_request *request, yard_text *outcome,
                                         yard_fault *fault)
{
    yard_edit edit = {replica, entry, request, fault, .outcome = outcome};
    yard_text_clear(outcome);
    bool is_valid = request && check_size(entry, &replica->limits, fault);
    return commit(&edit, is_valid ? apply_once(&edit, true) : refuse(&edit));
}
