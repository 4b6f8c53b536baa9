/* One busy function, called NAME. */
#include "work.h"

void NAME(void);
void NAME(void) { burn(80); }
