/* Stands for AMD's ROCTx libraries: prints what reaches it. */
#include <stdio.h>

void roctxMarkA(const char* text) { printf("theirs(%s) ", text); }
int roctxRangePushA(const char* text) { return roctxMarkA(text), 70; }
int roctxRangePop(void) { return 70; }
