// What the Go files need of C.
#include <stdlib.h>

#include "scoria.h"

// keep_message takes over a message from malloc as this thread's last error.
void keep_message(char *message);
