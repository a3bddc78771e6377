#include "engine/thread.h"

#include <signal.h>
#include <time.h>

#include "base/common.h"
#include "base/platform.h"

enum { STACK_NEEDED = 768 << 10, STACK_GIVEN = 4 << 20, TICK_NANOSECONDS = 50000000 };

static void *make_call(void *context) {
    struct call *call = context;
    call->function(call->context);
    pthread_mutex_lock(&call->lock);
    call->has_ended = true;
    pthread_cond_broadcast(&call->changed);
    pthread_mutex_unlock(&call->lock);
    return NULL;
}

/* A new thread inherits the mask. The signals that a fault raises must stay open, or their handlers are
 * skipped. */
bool call_start(struct call *call, void (*function)(void *context), void *context) {
    static const int faults[] = {SIGBUS, SIGSEGV, SIGILL, SIGFPE, SIGABRT, SIGPROF};
    *call = (struct call){function, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t index = 0; index < COUNT_OF(faults); index++) sigdelset(&blocked, faults[index]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_GIVEN);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool is_started = pthread_create(&call->thread, &attributes, make_call, call) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return is_started;
}

void call_join(struct call *call) {
    pthread_join(call->thread, NULL);
}

void call_await_tick(struct call *call) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + TICK_NANOSECONDS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + TICK_NANOSECONDS) % 1000000000;
    pthread_cond_timedwait(&call->changed, &call->lock, &deadline);
}

static bool ends_within_tick(struct call *call) {
    pthread_mutex_lock(&call->lock);
    if (!call->has_ended) call_await_tick(call);
    bool has_ended = call->has_ended;
    pthread_mutex_unlock(&call->lock);
    return has_ended;
}

bool call_on_new_thread(void (*function)(void *context), void *context, void (*tick)(void *context)) {
    struct call call;
    if (!call_start(&call, function, context)) return false;
    while (tick && !ends_within_tick(&call)) tick(context);
    call_join(&call);
    return true;
}

bool call_with_stack(void (*function)(void *context), void *context) {
    static _Thread_local bool has_room; /* asking takes a tenth of a small call */
    if (!has_room && !(has_room = stack_size() >= STACK_NEEDED))
        return call_on_new_thread(function, context, NULL);
    function(context);
    return true;
}
