/* Burns CPU time in one function, and then ends as its argument says. */

#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static void burn(double seconds) {
    volatile double sum = 0;
    while ((double)clock() / CLOCKS_PER_SEC < seconds) {
        for (int i = 0; i < 1000000; i++) sum += i;
    }
}

int main(int argc, char **argv) {
    burn(argc > 1 ? atof(argv[1]) : 0.3);
    const char *ending = argc > 2 ? argv[2] : "0";
    puts("worked");
    fflush(stdout);
    if (!strcmp(ending, "_exit")) _exit(5);
    if (!strcmp(ending, "crash")) raise(SIGSEGV);
    if (!strcmp(ending, "kill")) raise(SIGKILL);
    return atoi(ending);
}
