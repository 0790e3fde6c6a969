/* Checks that print what is unexpected, and nothing otherwise. */
#include <stdio.h>
#include <string.h>

#include "scoria.h"

#define EXPECT(call, want, part) \
	do { \
		scoria_status status = (call); \
		if (status != (want) || !strstr(scoria_last_error(), part)) { \
			printf("%s: status %d, \"%s\"\n", #call, status, scoria_last_error()); \
		} \
	} while (0)

#define OK(call) EXPECT(call, SCORIA_OK, "")

#define HOLDS(condition) \
	do { \
		if (!(condition)) { \
			printf("line %d: not so: %s\n", __LINE__, #condition); \
		} \
	} while (0)
