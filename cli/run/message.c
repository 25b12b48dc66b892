/* Making requests. */
#include "cli/run/message.h"

#include "cli/base/hash.h"
#include "cli/run/ranks.h"

void request_send(request r, const void *bytes, size_t length, buffer *reply) {
    buffer message = {0}, unwanted = {0};
    r.job = fingerprint();
    buffer_append(&message, &r, sizeof r);
    buffer_append(&message, bytes, length);
    ranks_ask(&message, reply ? reply : &unwanted);
    release(message.data);
    release(unwanted.data);
}

range request_range(request r) {
    buffer reply = {0};
    range granted;
    request_send(r, NULL, 0, &reply);
    memcpy(&granted, reply.data, sizeof granted);
    release(reply.data);
    return granted;
}
