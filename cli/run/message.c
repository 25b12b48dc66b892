/* Sending messages, and checking that they come from a rank with the same job. */
#include "cli/run/message.h"

#include "cli/run/ranks.h"

static void sign(rank_message *m) {
    state_release(m->release);
    fingerprint_get(m->job);
}

void message_send(rank_message m, const void *bytes, size_t length, buffer *reply) {
    buffer message = {0}, unwanted = {0};
    sign(&m);
    buffer_append(&message, &m, sizeof m);
    buffer_append(&message, bytes, length);
    ranks_ask(&message, reply ? reply : &unwanted);
    release(message.data);
    release(unwanted.data);
}

index_range message_ask_range(rank_message m) {
    buffer reply = {0};
    index_range granted;
    message_send(m, NULL, 0, &reply);
    memcpy(&granted, reply.data, sizeof granted);
    release(reply.data);
    return granted;
}

rank_message message_read(const buffer *received) {
    rank_message m = {0}, own;
    sign(&own);
    if (received->length >= sizeof m)
        memcpy(&m, received->data, sizeof m);
    if (memcmp(m.release, own.release, sizeof m.release) != 0)
        refuse("the ranks run different versions of Lockstep. All need rank 0's, which is %s",
               lockstep_version());
    if (memcmp(m.job, own.job, sizeof m.job) != 0)
        refuse("the ranks were given different jobs. All need the same command and files; give "
               "--no-mpi to run each by itself");
    return m;
}
