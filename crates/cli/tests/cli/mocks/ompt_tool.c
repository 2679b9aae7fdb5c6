/* A user's own OMPT tool, which says that it was asked and then declines. */
#include <stdio.h>

void* ompt_start_tool(unsigned version, const char* runtime) { return printf("asked "), NULL; }
