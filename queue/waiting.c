#include "queue/waiting.h"

#include "queue/command.h"

enum { UNPLACED, PLACED, HELPED, LISTED, OTHERS_WAIT, PARTS };

static void begin(const yard_job_source *source, yard_script script)
{
    yard_command_add(source->connection, yard_evalsha(script),
                     yard_key(yard_stream_name(source->stream)), yard_key("workers"),
                     source->registration->name.text);
}

yard_waiting_job yard_waiting_job_of(const yard_entry *entry, const char *home)
{
    return (yard_waiting_job){entry->stream_id, entry->client, home,
                              yard_entry_size(entry) + entry->withheld_bytes >
                                  YARD_ALWAYS_KEPT_BYTES};
}

void yard_waiting_add(const yard_job_source *source, const yard_waiting_job *jobs, size_t count)
{
    begin(source, YARD_SCRIPT_SET_ASIDE);
    for (const yard_waiting_job *job = jobs; job < jobs + count; job++) {
        yard_bytes client = yard_name_valid(job->client) ? job->client : yard_bytes_of("");
        yard_command_add(source->connection, job->id, client, job->home ? job->home : "",
                         job->is_large);
    }
    yard_command_end(source->connection);
}

bool yard_waiting_confirm(const yard_job_source *source)
{
    return yard_command_receive_number(source->connection, NULL);
}

void yard_waiting_ask(const yard_job_source *source, const yard_waiting_queues *queues, size_t room,
                      size_t max_bytes)
{
    begin(source, YARD_SCRIPT_TAKE_WAITING);
    yard_command_add(source->connection, max_bytes, room, (int)YARD_LISTED_QUEUES);
    for (size_t i = 0; i < queues->count; i++) {
        const yard_waiting_queue *queue = &queues->items[i];
        if (queue->has_turn)
            yard_command_add(source->connection, queue->client, queue->home.text, queue->wanted,
                             queue->cost_us);
    }
    yard_command_end(source->connection);
}

bool yard_waiting_receive(const yard_job_source *source, yard_taken *taken,
                          yard_waiting_queues *queues)
{
    *taken = (yard_taken){0};
    queues->count = 0;
    redisReply *reply = yard_command_receive_array(source->connection, PARTS);
    if (!reply)
        return false;
    redisReply *const *parts = reply->element;
    *taken = (yard_taken){{reply, parts[UNPLACED], parts[UNPLACED]->elements, 0},
                          {NULL, parts[PLACED], parts[PLACED]->elements, 0},
                          yard_reply_number(parts[HELPED]),
                          yard_reply_number(parts[OTHERS_WAIT]) != 0};
    const redisReply *listed = parts[LISTED];
    for (size_t i = 0; i + 1 < listed->elements && queues->count < YARD_LISTED_QUEUES; i += 2) {
        yard_waiting_queue *queue = &queues->items[queues->count++];
        queue->has_turn = false;
        yard_reply_copy(listed->element[i], queue->client, sizeof queue->client);
        yard_reply_copy(listed->element[i + 1], queue->home.text, sizeof queue->home.text);
    }
    return true;
}
