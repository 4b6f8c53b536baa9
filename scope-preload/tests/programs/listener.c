/* Prints its pid, and then a line for each signal that it gets. SIGUSR2 ends it. */

#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGINT);
    sigaddset(&heard, SIGUSR1);
    sigaddset(&heard, SIGUSR2);
    sigprocmask(SIG_BLOCK, &heard, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d\n", (int)getpid());
    for (int signal; sigwait(&heard, &signal) == 0 && signal != SIGUSR2;) {
        puts(signal == SIGINT ? "INT" : "USR1");
    }
    return 0;
}
