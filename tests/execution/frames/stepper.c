/* Stops at every instruction of a function, and checks that unwinding from there finds the caller as it was at the
   call: its place, its stack pointer and every register that it may count on. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#if defined __x86_64__
#define PC(context) (context)->uc_mcontext.gregs[REG_RIP]
static const int preserved[] = {3, 6, 12, 13, 14, 15};
#elif defined __aarch64__
#define PC(context) (context)->uc_mcontext.pc
static const int preserved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};
#elif defined __powerpc64__
#define PC(context) (context)->uc_mcontext.gp_regs[32]
static const int preserved[] = {14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 46, 47, 62, 63};
#else
#define PC(context) (context)->uc_mcontext.__gregs[0]
static const int preserved[] = {8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 40, 41, 50, 51};
#endif
enum { PRESERVED = sizeof preserved / sizeof *preserved };

typedef long Function(long);
typedef struct { uintptr_t place, stack, registers[PRESERVED]; } Caller;

static char *start, *end;
static Caller at_entry;
static int stops, faults;

static long call(Function *function, long argument);

static _Unwind_Reason_Code find_caller(struct _Unwind_Context *frame, void *found) {
  if (_Unwind_GetRegionStart(frame) != (uintptr_t)call) return _URC_NO_REASON;
  Caller *caller = found;
  caller->place = _Unwind_GetIP(frame);
  caller->stack = _Unwind_GetCFA(frame);
  for (int i = 0; i < PRESERVED; i++) caller->registers[i] = _Unwind_GetGR(frame, preserved[i]);
  return _URC_END_OF_STACK;
}

void check(char *pc) {
  Caller caller = {0};
  _Unwind_Backtrace(find_caller, &caller);
  if (!stops++) at_entry = caller;
  if (!caller.place || memcmp(&caller, &at_entry, sizeof caller)) printf("lost at offset %td\n", pc - start), faults++;
}

#ifdef __powerpc64__
/* The unwinder doesn't recognise the emulator's signal frames, so this calls `check` from a frame whose rows lead to
   the interrupted registers: 32 integers, the program counter at 32, the link register at 36, and floats from 48. */
void check_under(char *pc, void *registers);
__asm__(".text; check_under: .cfi_startproc; .cfi_signal_frame; .cfi_return_column 67\n"
        "mflr 0; std 0, 16(1); std 31, -8(1); stdu 1, -48(1); mr 31, 4\n"
        ".cfi_def_cfa 31, 0; .cfi_offset 67, 8 * 32; .cfi_offset 65, 8 * 36\n"
        ".irp n, 1, 2, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
        ".cfi_offset \\n, 8 * \\n\n.endr\n"
        ".irp n, 14, 15, 30, 31\n.cfi_offset 32 + \\n, 8 * (48 + \\n)\n.endr\n"
        "bl check; nop; addi 1, 1, 48; ld 31, -8(1); ld 0, 16(1); mtlr 0; blr; .cfi_endproc");
#define CHECK(pc, context) check_under(pc, (context)->uc_mcontext.gp_regs)
#else
#define CHECK(pc, context) check(pc)
#endif

#ifdef __x86_64__
/* The processor traps after every instruction while this flag is set. */
enum { TRAP_FLAG = 0x100 };
static volatile int stepping;

static void stop(int signal, siginfo_t *info, void *raw) {
  ucontext_t *context = raw;
  char *pc = (char *)PC(context);
  greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
  *flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
  if (pc >= start && pc < end) check(pc);
}

static void arm(void) { stepping = 1, raise(SIGTRAP); }
static void disarm(void) { stepping = 0; }
#else
/* All instructions are made illegal, and each is put back when it is reached. */
static char original[1 << 14];
#ifdef __riscv
enum { HAS_SHORT_INSTRUCTIONS = 1 };
#else
enum { HAS_SHORT_INSTRUCTIONS = 0 };
#endif

static void put_back(char *place, size_t bytes) {
  memcpy(place, original + (place - start), bytes);
  __builtin___clear_cache(place, place + bytes);
}

static void stop(int signal, siginfo_t *info, void *raw) {
  char *pc = (char *)PC((ucontext_t *)raw);
  /* Where instructions have two sizes, the low bits of the first byte tell which. */
  put_back(pc, HAS_SHORT_INSTRUCTIONS && (original[pc - start] & 3) != 3 ? 2 : 4);
  CHECK(pc, (ucontext_t *)raw);
}

static void arm(void) {
  char *page = (char *)((uintptr_t)start & -(uintptr_t)getpagesize());
  mprotect(page, end - page, PROT_READ | PROT_WRITE | PROT_EXEC);
  memcpy(original, start, end - start);
  memset(start, 0, end - start);
  __builtin___clear_cache(start, end);
}

static void disarm(void) { put_back(start, end - start); }
#endif

__attribute__((noipa)) static long call(Function *function, long argument) {
  arm();
  long result = function(argument);
  disarm();
  return result;
}

void step_through(const char *name, Function *function, long argument) {
  struct sigaction action = {.sa_sigaction = stop, .sa_flags = SA_SIGINFO};
  sigaction(SIGTRAP, &action, NULL);
  sigaction(SIGILL, &action, NULL);
  /* This takes a return address, and looks at the byte before it. */
  for (start = end = (char *)function; _Unwind_FindEnclosingFunction(end + 1) == start;) end++;
  stops = faults = 0;
  long result = call(function, argument);
  printf("%s %ld %s\n", name, result, stops && !faults ? "unwinds" : "fails");
}

/* Stores to an object, and gives how far it is from being aligned. */
long touch(volatile char *object, long align) { return *object = 1, (uintptr_t)object % align; }
long identity(long value) { return value; }
