/* Reading assignment, indexing, lists and conversions. */
#include <string.h>

#include "r/context.h"
#include "r/reader.h"

static SEXP expression_at(bw_reader_state *reader, bw_arguments arguments, int i) {
  if (i >= arguments.count || !arguments.promises[i] || !arguments.promises[i]->expression)
    bw_read_decline(reader, "has arguments that do not compile");
  return arguments.promises[i]->expression;
}

static bw_term force_at(bw_reader_state *reader, bw_arguments arguments, int i) {
  if (i >= arguments.count || !arguments.promises[i])
    bw_read_decline(reader, "has arguments that do not compile");
  return bw_read_force(reader, arguments.promises[i]);
}

static bool is_strings(bw_term term) {
  return term.kind == BW_TERM_OBJECT && TYPEOF(term.object) == STRSXP;
}

static SEXP tags_of(bw_arguments arguments) {
  SEXP names = R_NilValue;
  for (int i = 0; i < arguments.count; i++) {
    if (!arguments.tags[i]) continue;
    if (Rf_isNull(names)) names = bw_r_keep(Rf_allocVector(STRSXP, arguments.count));
    SET_STRING_ELT(names, i, Rf_mkChar(arguments.tags[i]));
  }
  return names;
}

/* The slot of index `i` of `x`. An empty index picks everything. */
static int read_index(bw_reader_state *reader, bw_arguments arguments, int i, int x) {
  if (arguments.tags[i] ||
      bw_read_assigns(arguments.promises[i] ? arguments.promises[i]->expression : NULL))
    bw_read_decline(reader, "has an index that does not compile");
  if (!arguments.promises[i] && arguments.count > 2)
    return bw_code_number(reader->code, BW_LOGICAL, 1);
  if (!arguments.promises[i]) bw_read_decline(reader, "has an empty index");
  const bw_term index = force_at(reader, arguments, i);
  if (!is_strings(index) || arguments.count > 2) return bw_read_slot(reader, index);
  const int positions = bw_read_routine(reader, "find", 1, &x);
  reader->block->last->names = bw_read_names(reader, index.object);
  if (reader->block->last->names == &bw_names_unknown)
    bw_read_decline(reader, "has too many names");
  return positions;
}

static bw_term tuple_field(bw_reader_state *reader, bw_term tuple, SEXP key, bool partly) {
  if (tuple.may_be_null) bw_read_decline(reader, "picks from a list that may be NULL");
  if (Rf_length(key) != 1 || Rf_isObject(key)) bw_read_decline(reader, "has a bad index");
  if (TYPEOF(key) != STRSXP) {
    const int position = Rf_isNumeric(key) ? Rf_asInteger(key) : 0;
    if (position < 1 || position > tuple.count) bw_read_decline(reader, "has a bad index");
    return bw_read_load(&tuple.fields[position - 1]);
  }
  const char *wanted = Rf_translateCharUTF8(STRING_ELT(key, 0));
  int found = 0, starts = 0;
  for (int i = 0; i < Rf_length(tuple.object); i++) {
    const char *name = Rf_translateCharUTF8(STRING_ELT(tuple.object, i));
    if (strcmp(name, wanted) == 0) return bw_read_load(&tuple.fields[i]);
    if (strncmp(name, wanted, strlen(wanted)) != 0) continue;
    found = i;
    starts++;
  }
  return partly && starts == 1 ? bw_read_load(&tuple.fields[found]) : bw_term_object(R_NilValue);
}

static bool is_container(bw_term term) {
  if (term.kind != BW_TERM_OBJECT) return term.kind == BW_TERM_TUPLE;
  return TYPEOF(term.object) == VECSXP || TYPEOF(term.object) == ENVSXP;
}

static bw_term read_field(bw_reader_state *reader, const bw_form_call *call, bw_term x, SEXP key) {
  if (x.kind == BW_TERM_TUPLE) return tuple_field(reader, x, key, *call->name == '$');
  if (TYPEOF(x.object) == ENVSXP && TYPEOF(key) == STRSXP && XLENGTH(key) == 1) {
    SEXP name = Rf_installTrChar(STRING_ELT(key, 0));
    if (R_existsVarInFrame(x.object, name) && R_BindingIsActive(name, x.object))
      bw_read_decline(reader, "uses an active binding");
  }
  return bw_read_evaluate(reader, bw_r_keep(Rf_lang3(call->function, x.object, key)), R_BaseEnv);
}

static bw_term read_dollar(bw_reader_state *reader, const bw_form_call *call) {
  const bw_term x = force_at(reader, call->arguments, 0);
  SEXP key = expression_at(reader, call->arguments, 1);
  if (x.kind == BW_TERM_NOTHING) return x;
  if (!is_container(x)) bw_read_decline(reader, "picks from something that is not a list");
  if (TYPEOF(key) == SYMSXP) key = bw_r_keep(Rf_ScalarString(PRINTNAME(key)));
  return read_field(reader, call, x, key);
}

static bw_term read_subset(bw_reader_state *reader, const bw_form_call *call) {
  const bw_arguments arguments = call->arguments;
  const bool is_single = strcmp(call->name, "[[") == 0;
  const bw_term x = force_at(reader, arguments, 0);
  if (arguments.count < 2 || arguments.count > 3 - is_single)
    bw_read_decline(reader, "has indices that do not compile");
  if (is_single && is_container(x)) {
    const bw_term key = force_at(reader, arguments, 1);
    if (key.kind != BW_TERM_OBJECT) bw_read_decline(reader, "picks a field that varies");
    return read_field(reader, call, x, bw_r_quoted(key.object));
  }
  int in[3] = {bw_read_slot(reader, x)};
  for (int i = 1; i < arguments.count; i++) in[i] = read_index(reader, arguments, i, *in);
  const char *routine = is_single ? "element" : arguments.count == 2 ? "subset" : "matrix_subset";
  return bw_term_slot(bw_read_routine(reader, routine, arguments.count, in));
}

/* x[i] <- value, in the variable's own slot. */
static void read_replacement(bw_reader_state *reader, bw_scope *scope, SEXP target, int value) {
  const char *name = TYPEOF(CAR(target)) == SYMSXP ? CHAR(PRINTNAME(CAR(target))) : "";
  const bool is_single = strcmp(name, "[[") == 0;
  bw_variable *variable = bw_read_local(scope, CADR(target));
  const bw_arguments arguments = bw_read_arguments(reader, scope, CDR(target));
  if ((!is_single && strcmp(name, "[") != 0) || !variable || arguments.count != 2)
    bw_read_decline(reader, "assigns in a way that does not compile");
  const bw_term setter =
      bw_read_symbol(reader, scope, Rf_install(is_single ? "[[<-" : "[<-"), true);
  if (setter.kind != BW_TERM_OBJECT || !Rf_isPrimitive(setter.object))
    bw_read_decline(reader, "assigns through another function");

  const bw_term old = bw_read_symbol(reader, scope, variable->name, false);
  if (old.kind == BW_TERM_OBJECT && bw_r_kind_of(old.object) == BW_R_SCOPED && !old.is_argument)
    bw_read_decline(reader, "writes to a scoped array");
  bw_read_assign(reader, variable, bw_term_slot(bw_read_slot(reader, old)));
  int in[] = {variable->value.slot, BW_NO_SLOT, value};
  in[1] = arguments.promises[1]
              ? read_index(reader, arguments, 1, *in)
              : bw_read_routine(reader, "seq_len", 1,
                                (const int[]){bw_read_routine(reader, "length", 1, in)});
  for (int i = 1; i <= 2; i++)
    if (in[i] == *in) in[i] = bw_read_emit(reader, BW_OP_COPY, 1, in)->out;
  bw_instruction *step = bw_block_add(reader->code, reader->block, BW_OP_ROUTINE, *in, 3, in);
  step->routine = bw_routine_find("replace");
  step->origin = reader->origin;
  step->detail = is_single;
}

static bw_term read_assignment(bw_reader_state *reader, const bw_form_call *call) {
  SEXP target = expression_at(reader, call->arguments, 0);
  bw_term value = force_at(reader, call->arguments, 1);
  if (TYPEOF(target) == LANGSXP) {
    int slot = bw_read_slot(reader, value);
    if (call->wanted) slot = bw_read_emit(reader, BW_OP_COPY, 1, &slot)->out;
    read_replacement(reader, call->scope, target, slot);
    return bw_term_slot(slot);
  }
  bw_variable *variable = bw_read_local(call->scope, target);
  if (!variable || !variable->assignments)
    bw_read_decline(reader, "assigns in a way that does not compile");
  bw_read_assign(reader, variable, value);
  return value;
}

static bw_term read_list(bw_reader_state *reader, const bw_form_call *call) {
  const bw_arguments arguments = call->arguments;
  bw_term tuple = {.kind = BW_TERM_TUPLE,
                   .slot = bw_code_number(reader->code, BW_LOGICAL, 1),
                   .object = tags_of(arguments),
                   .count = arguments.count,
                   .fields = bw_code_take(reader->code, (size_t)arguments.count, sizeof(bw_term))};
  for (int i = 0; i < arguments.count; i++) {
    tuple.fields[i] = bw_read_place(reader);
    bw_read_store(reader, &tuple.fields[i], force_at(reader, arguments, i));
  }
  return tuple;
}

static bw_term read_concatenation(bw_reader_state *reader, const bw_form_call *call) {
  const bw_arguments arguments = call->arguments;
  if (arguments.count == 0) return bw_term_object(R_NilValue);
  int texts = 0;
  for (int i = 0; i < arguments.count; i++) {
    const char *tag = arguments.tags[i];
    if (tag && (strcmp(tag, "use.names") == 0 || strcmp(tag, "recursive") == 0))
      bw_read_decline(reader, "has an argument that does not compile");
    const bw_variable *promise = arguments.promises[i];
    texts += promise && promise->expression && TYPEOF(promise->expression) == STRSXP;
  }
  if (texts == arguments.count) {
    SEXP strings = bw_r_keep(Rf_allocVector(STRSXP, texts));
    for (int i = 0; i < texts; i++)
      SET_STRING_ELT(strings, i, Rf_asChar(arguments.promises[i]->expression));
    return bw_term_object(strings);
  }
  const int joined =
      bw_read_routine(reader, "c", arguments.count, bw_read_slots(reader, arguments));
  reader->block->last->names = bw_read_names(reader, tags_of(arguments));
  return bw_term_slot(joined);
}

static bw_term read_namespace(bw_reader_state *reader, const bw_form_call *call) {
  if (expression_at(reader, call->arguments, 0) == Rf_install("base") &&
      bw_read_is_pi(reader, expression_at(reader, call->arguments, 1), R_BaseEnv))
    return bw_read_pi(reader);
  SEXP access = Rf_lang3(call->function, expression_at(reader, call->arguments, 0),
                         expression_at(reader, call->arguments, 1));
  return bw_read_evaluate(reader, bw_r_keep(access), R_BaseEnv);
}

/* pmin() and pmax() of any number of arguments, two at a time. */
static bw_term read_extremes(bw_reader_state *reader, const bw_form_call *call) {
  if (call->arguments.count < 2 || !Rf_isNull(tags_of(call->arguments)))
    bw_read_decline(reader, "has arguments that do not compile");
  const int *in = bw_read_slots(reader, call->arguments);
  int result = *in;
  for (int i = 1; i < call->arguments.count; i++)
    result = bw_read_operation(reader, call->name, result, in[i]);
  return bw_term_slot(result);
}

static int convert(bw_reader_state *reader, bw_term x, bw_type_id type, int64_t precision) {
  const int slot = bw_read_slot(reader, x);
  bw_instruction *step = bw_read_emit(reader, BW_OP_CONVERT, 1, &slot);
  step->type = type;
  step->detail = precision;
  return step->out;
}

static bw_term read_coercion(bw_reader_state *reader, const bw_form_call *call) {
  const bw_type_id named = bw_type_named(call->name + strlen("as."));
  if (call->arguments.count != 1) bw_read_decline(reader, "has arguments that do not compile");
  const bw_term x = force_at(reader, call->arguments, 0);
  return bw_term_slot(convert(reader, x, named == BW_TYPE_COUNT ? BW_DOUBLE : named, 0));
}

/* R makes a constant now, unless that might warn of a double's binary value. */
static bool make_now(bw_reader_state *reader, const bw_form_call *call, const bw_term *terms,
                     bw_term *made) {
  const bw_arguments arguments = call->arguments;
  bool may_warn = strcmp(call->name, "big_integer") == 0 || strcmp(call->name, "big_rational") == 0;
  bool has_double = false;
  for (int i = 0; i < arguments.count; i++) {
    if (terms[i].kind != BW_TERM_OBJECT) return false;
    has_double |= TYPEOF(terms[i].object) == REALSXP;
    may_warn &= !arguments.tags[i] && !is_strings(terms[i]);
  }
  if (may_warn && has_double) return false;
  SEXP code = bw_r_keep(Rf_lcons(call->function, R_NilValue)), tail = code;
  for (int i = 0; i < arguments.count; i++) {
    tail = SETCDR(tail, Rf_cons(bw_r_quoted(terms[i].object), R_NilValue));
    if (arguments.tags[i]) SET_TAG(tail, Rf_install(arguments.tags[i]));
  }
  *made = bw_read_evaluate(reader, code, R_BaseEnv);
  return true;
}

static bw_term read_constructor(bw_reader_state *reader, const bw_form_call *call) {
  const bw_arguments arguments = call->arguments;
  const bw_type_id type = bw_type_named(call->name);
  if (bw_program_is_certified(&reader->compiled->program) && type != BW_BIG_INTEGER &&
      type != BW_BIG_RATIONAL)
    bw_read_decline(reader, "rounds, where certify() chooses the precision itself");
  SEXP formals = R_ClosureFormals(call->function);
  const int *places = bw_read_match(reader, formals, arguments);
  bw_term *terms = bw_code_take(reader->code, (size_t)arguments.count, sizeof *terms), made;
  for (int i = 0; i < arguments.count; i++) terms[i] = force_at(reader, arguments, i);
  if (make_now(reader, call, terms, &made)) return made;

  const bw_term *parts[2] = {NULL, NULL};
  int64_t precision = 0;
  for (int i = 0; i < arguments.count; i++) {
    SEXP parameter = TAG(Rf_nthcdr(formals, places[i])), given = terms[i].object;
    if (parameter == Rf_install("precision") && terms[i].kind == BW_TERM_OBJECT)
      precision = bw_r_precision(given);
    else if (places[i] == 0 || (places[i] == 1 && type != BW_BIG_INTEGER && type != BW_BIG_FLOAT))
      parts[places[i]] = &terms[i];
    else
      bw_read_decline(reader, "has an argument that does not compile");
  }
  if (!parts[0] || type == BW_TYPE_COUNT) bw_read_decline(reader, "has arguments that vary");
  if (!parts[1]) return bw_term_slot(convert(reader, *parts[0], type, precision));
  if (type != BW_BIG_RATIONAL) bw_read_decline(reader, "is made from two parts that vary");
  const int numerator = convert(reader, *parts[0], type, 0);
  return bw_term_slot(
      bw_read_operation(reader, "/", numerator, convert(reader, *parts[1], type, 0)));
}

const bw_form bw_data_forms[] = {{"<-", read_assignment},
                                 {"=", read_assignment},
                                 {"[", read_subset},
                                 {"[[", read_subset},
                                 {"$", read_dollar},
                                 {"list", read_list},
                                 {"c", read_concatenation},
                                 {"::", read_namespace},
                                 {":::", read_namespace},
                                 {"pmin", read_extremes},
                                 {"pmax", read_extremes},
                                 {"as.double", read_coercion},
                                 {"as.numeric", read_coercion},
                                 {"as.integer", read_coercion},
                                 {"as.logical", read_coercion},
                                 {"as.complex", read_coercion},
                                 {"big_integer", read_constructor},
                                 {"big_rational", read_constructor},
                                 {"big_float", read_constructor},
                                 {"big_complex", read_constructor},
                                 {"ball", read_constructor},
                                 {"complex_ball", read_constructor},
                                 {"big_constant", read_constructor},
                                 {0}};
