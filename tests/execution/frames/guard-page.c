/* Runs a function on a small stack, with one guard page between that and other memory. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 17, OTHER_BYTES = 1 << 22 };

static sigjmp_buf escape;
static char *volatile fault;

static void on_fault(int signal, siginfo_t *info, void *context) {
  fault = info->si_addr;
  siglongjmp(escape, 1);
}

void run_on_small_stack(void (*function)(int), int argument) {
  static char signal_stack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);

  int page = getpagesize(), access = PROT_READ | PROT_WRITE;
  char *guard = (char *)mmap(NULL, OTHER_BYTES + page + STACK_BYTES, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  guard += OTHER_BYTES;
  mprotect(guard, page, PROT_NONE);

  ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = guard + page, .ss_size = STACK_BYTES};
  there.uc_link = &here;
  makecontext(&there, (void (*)(void))function, 1, argument);
  fault = NULL;
  if (!sigsetjmp(escape, 1)) swapcontext(&here, &there);
  puts(!fault ? "returned" : fault >= guard && fault < guard + page ? "stopped at the guard" : "failed elsewhere");
}

void use(volatile char *object) { *object = 1; }
