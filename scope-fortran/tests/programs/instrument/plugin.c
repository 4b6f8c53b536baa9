/* Built twice, with PRIVATE of one length, so that both libraries have the same addresses. */
static volatile int sink;

__attribute__((noinline)) static void PRIVATE(void) { sink = 1; }

void run(void) { PRIVATE(); }
