/* Fibers: flows of control that hand the processor to each other. libc's would make a system call at every switch. */
#pragma once

#include <stddef.h>

/* While it is not running, all that it needs lies on its stack from here up. */
typedef struct rs_fiber {
    char *stack_pointer;
} rs_fiber;

/** The upper end of a new stack, which is never freed; NULL on failure. */
char *rs_stack_new(void);

/** A fiber that will begin in @p run, which must not return. */
rs_fiber rs_fiber_new(char *stack_top, void (*run)(void));

void rs_fiber_switch(rs_fiber *from, const rs_fiber *to);
