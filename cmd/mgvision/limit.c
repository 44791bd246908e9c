// Go reserves over a gigabyte of addresses as it starts, and aborts if it cannot. This runs before it.
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIN_KILOBYTES = 1400000 }; // the least in which the tool denoised a small picture, on amd64

__attribute__((constructor)) static void check_address_space(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur / 1024 >= MIN_KILOBYTES)
    return;
  fprintf(
      stderr,
      "mgvision: ulimit -v is %llu, and Go reserves more addresses than that; raise it to 3000000, or limit "
      "memory with a cgroup instead\n",
      (unsigned long long)limit.rlim_cur / 1024);
  _exit(1);
}
