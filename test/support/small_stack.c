#include "support/small_stack.h"

#include <check.h>
#include <pthread.h>

/* A sanitizer's frames are several times as large. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { STACK_SIZE = 4 << 20 };
#elif defined(__aarch64__) || defined(__i386__)
enum { STACK_SIZE = 320 << 10 };
#else
enum { STACK_SIZE = 256 << 10 };
#endif

void run_on_small_stack(void *(*work)(void *), void *data)
{
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert(!pthread_attr_init(&attributes));
    ck_assert(!pthread_attr_setstacksize(&attributes, STACK_SIZE));
    ck_assert(!pthread_create(&thread, &attributes, work, data));
    ck_assert(!pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
}
