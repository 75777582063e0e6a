/* Registers the functions of the crate rewardspan-r with R. */

#include <stdint.h>

#include <R_ext/Rdynload.h>
#include <Rinternals.h>

SEXP savvy_run__ffi(SEXP request, SEXP inputs, SEXP poll);
SEXP savvy_parameters__ffi(SEXP command);

/* No R error may jump over Rust's frames, so savvy returns a failure with the pointer's lowest bit
   set. It is a message, or a jump that was held up, such as an interrupt. */
static SEXP or_raise(SEXP result) {
  if (((uintptr_t)result & 1) == 0) return result;
  SEXP failure = (SEXP)((uintptr_t)result - 1);
  if (TYPEOF(failure) == CHARSXP) Rf_errorcall(R_NilValue, "%s", CHAR(failure));
  R_ContinueUnwind(failure);
}

static SEXP run(SEXP request, SEXP inputs, SEXP poll) {
  return or_raise(savvy_run__ffi(request, inputs, poll));
}

static SEXP parameters(SEXP command) { return or_raise(savvy_parameters__ffi(command)); }

void R_init_rewardspan(DllInfo *library) {
  static const R_CallMethodDef calls[] = {
      {"run", (DL_FUNC)&run, 3}, {"parameters", (DL_FUNC)&parameters, 1}, {NULL, NULL, 0}};
  R_registerRoutines(library, NULL, calls, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
}
