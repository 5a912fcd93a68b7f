/* The library has a function of this name too, which must not clash. */
int heap_free = 1;
