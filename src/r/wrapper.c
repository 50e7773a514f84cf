/* What the wrappers of base functions ask of their arguments. */
#include <stdio.h>

#include "r/array.h"

/* `frame` holds the dots. A missing argument is left for the wrapped function to judge. */
SEXP ffi_any_ours(SEXP frame, SEXP count) {
  for (int i = 1; i <= Rf_asInteger(count); i++) {
    char name[16];
    (void)snprintf(name, sizeof name, "..%d", i);
    SEXP symbol = Rf_install(name);
    SEXP is_missing = PROTECT(Rf_lang2(Rf_install("missing"), symbol));
    const bool given = !Rf_asLogical(Rf_eval(is_missing, frame));
    const bw_r_kind kind = given ? bw_r_kind_of(PROTECT(bw_r_eval(symbol, frame))) : BW_R_FOREIGN;
    UNPROTECT(1 + given);
    if (kind != BW_R_PLAIN && kind != BW_R_FOREIGN) return Rf_ScalarLogical(TRUE);
  }
  return Rf_ScalarLogical(FALSE);
}
