#include HEADER

int main(void) {
    roctxRangePush("outer");
    roctxMark("inner");
    return roctxRangePop();
}
