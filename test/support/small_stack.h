#ifndef SUPPORT_SMALL_STACK_H
#define SUPPORT_SMALL_STACK_H

/* Calls `work` on a thread whose stack is the least that the manual asks for, and waits for it. */
void run_on_small_stack(void *(*work)(void *), void *data);

#endif
