// Valid C: `wide` is 0, so `total` is never read as a long long. The program exits with 0.
// clang 22 at -O1 makes it exit with 1.
long total;

__attribute__((noinline)) long reset_and_read(long *counter, int wide) {
  long long spare = 0;
  total = 5;
  *counter = 0;
  long extra = *(wide ? (long long *)&total : &spare);
  return extra + total;
}

int main(void) {
  long *volatile counter = &total;
  volatile int wide = 0;
  return reset_and_read(counter, wide) != 0;
}
