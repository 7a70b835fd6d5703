/* The courier's errands, by stage, and what their outcomes say about worlds. It knows nothing of
 * Redis. Only the courier's thread uses it. */
#pragma once
#include "queue/client/mailbox.h"
#include "queue/client/marks.h"

typedef struct {
    yard_mailbox *mailbox;
    size_t max_journal_bytes, journal_bytes;
    yard_errands stages[YARD_STAGE_COUNT];       /* each in the order of submission */
    LIST_HEAD(, yard_errand) open[YARD_BUCKETS]; /* by number; all but the journal */
    size_t sent_edits;
    size_t replays;       /* open edits that the game already has a result for */
    uint64_t last_replay; /* the highest number among them */
    yard_marks marks;
} yard_agenda;

/* A for loop's header. Its body may move or end the current errand, and no other. */
#define YARD_EACH_ERRAND(errand, list)                                                             \
    yard_errand *next_, *(errand) = TAILQ_FIRST(list);                                             \
    (errand) && (next_ = TAILQ_NEXT(errand, in_stage), true);                                      \
    (errand) = next_

void yard_agenda_init(yard_agenda *agenda, yard_mailbox *mailbox, size_t max_journal_bytes);
void yard_agenda_clear(yard_agenda *agenda);

/* Takes in what the game has submitted. */
void yard_agenda_collect(yard_agenda *agenda);

/* The open errand with this number, or NULL. */
yard_errand *yard_agenda_find(const yard_agenda *agenda, uint64_t number);

void yard_agenda_move(yard_agenda *agenda, yard_errand *errand, yard_stage stage);

/* These three deliver its result, if it has one, and the caller must not use the errand again. */
void yard_agenda_end(yard_agenda *agenda, yard_errand *errand);
void yard_agenda_fail(yard_agenda *agenda, yard_errand *errand, const char *code,
                      const char *message);
void yard_agenda_keep_edit(yard_agenda *agenda, yard_errand *edit, yard_id version);

/* Stops jobs on a world that may lack an edit. */
void yard_agenda_lose_world(yard_agenda *agenda, const char *world);
