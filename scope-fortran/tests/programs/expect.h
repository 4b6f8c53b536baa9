#include <stdio.h>
#include <stdlib.h>

/* Unlike assert, it survives NDEBUG. */
#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(99)))

#define CASE(name) (argc == 2 && strcmp(argv[1], name) == 0)
