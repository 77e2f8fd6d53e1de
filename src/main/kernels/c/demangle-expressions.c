// Demangles the expressions that conditions such as enable_if's are made of.
#include "demangle.c"

static Text read_simple_name(void) {
  const Type *name = named(*rest > '0' ? read_identifier() : give_up()->left, TEXT(""));
  if (starts_with(name->left, TEXT("_GLOBAL__N"))) give_up();
  return (skips('I') ? with_arguments(name, NULL) : name)->left;
}

static Text read_unresolved_type(void) {
  const Type *type = skips('T') ? remembered(read_parameter()) : skips('S') ? read_substitution() : give_up();
  return spelling(single(skips('I') ? with_arguments(type, NULL) : type));
}

/** What follows `sr`, as in `is_same<T, U>::value`. */
static Text read_qualified_name(void) {
  // gcc writes a class in a namespace as any other type. That is not in the ABI's grammar, and LLVM's demangler refuses it.
  const char *scope = rest + (*rest == 'N');
  if ((scope[0] == 'S' && scope[1] == 't') || (*rest == 'N' && is_digit(*scope))) {
    Text type = spelling(single(read_type()));
    return JOIN(type, TEXT("::"), read_simple_name());
  }
  bool has_levels = is_digit(*rest);
  Text name = has_levels ? read_simple_name() : (has_levels = skips('N'), read_unresolved_type());
  while (has_levels && !gave_up && !skips('E')) name = JOIN(name, TEXT("::"), read_simple_name());
  return JOIN(name, TEXT("::"), read_simple_name());
}

static const Type *read_call(void) {
  Text callee = spelling(single(read_expression())), arguments = {};
  while (!gave_up && !skips('E')) arguments = listed(arguments, read_expression());
  return expression(POSTFIX, JOIN(callee, TEXT("("), arguments, TEXT(")")));
}

static const Type *read_binary(void) {
  // `>` would need brackets inside a template's arguments, and only there.
  static const struct {
    char code[3], sign[5];
    Precedence precedence;
  } OPERATORS[] = {{"aa", " && ", AND},        {"oo", " || ", OR},        {"eq", " == ", EQUALITY},
                   {"ne", " != ", EQUALITY},   {"lt", " < ", RELATIONAL}, {"le", " <= ", RELATIONAL},
                   {"ge", " >= ", RELATIONAL}, {"pl", " + ", ADDITIVE},   {"mi", " - ", ADDITIVE}};
  for (size_t at = 0; at < sizeof OPERATORS / sizeof *OPERATORS; at++) {
    if (!skips_both(OPERATORS[at].code)) continue;
    Precedence precedence = OPERATORS[at].precedence;
    Text left = operand(read_expression(), precedence), right = operand(read_expression(), precedence - 1);
    return expression(precedence, JOIN(left, text_at(OPERATORS[at].sign), right));
  }
  return give_up();
}

static const Type *read_expression(void) {
  if (++depth > MOST_DEPTH) return give_up();
  const Type *value;
  if (skips('L')) value = read_literal();
  else if (skips('T')) value = read_parameter();
  else if (is_digit(*rest)) value = expression(PRIMARY, read_simple_name());
  else if (skips_both("sr")) value = expression(PRIMARY, read_qualified_name());
  else if (skips_both("sp")) value = expansion_of(read_expression());
  else if (skips_both("nt")) value = expression(UNARY, JOIN(TEXT("!"), operand(read_expression(), POSTFIX)));
  else value = skips_both("cl") ? read_call() : read_binary();
  depth--;
  return value;
}
