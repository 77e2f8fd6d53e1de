// Demangles the common part of the Itanium C++ ABI's grammar, letter for letter as LLVM does and ten times as fast.
// At anything else it gives up, and LLVM's demangler is asked.
#pragma once
#include "demangled-types.h"
#include "strings.c"

enum { LONGEST_SYMBOL = 1 << 13, MOST_SUBSTITUTIONS = 1 << 9, MOST_PARAMETERS = 32, MOST_DEPTH = 64 };

static const Type *substitutions[MOST_SUBSTITUTIONS];
static int32_t substitution_count, depth;

/** What `T_` and its like stand for. */
typedef struct {
  const Type *types[MOST_PARAMETERS];
  int32_t count;
} Parameters;
static Parameters *parameters;

/** What the name of the symbol's own function says of the rest. Other names are read without one. */
typedef struct {
  bool is_template, has_no_result;
  Text qualifiers;
} Own;

static const Type *read_type(void), *read_name(Own *own), *read_expression(void);
static Text read_encoding(void);

static bool skips(char letter) { return *rest == letter && rest++; }
static bool skips_both(const char *pair) { return rest[0] == pair[0] && rest[1] == pair[1] && (rest += 2); }
static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
static Text text_at(const char *text) { return (Text){text, strlen(text)}; }

static void expect(char letter) {
  if (!skips(letter)) give_up();
}

static Text read_digits(void) {
  const char *first = rest;
  while (is_digit(*rest)) rest++;
  return (Text){first, rest - first};
}

static const Type *remembered(const Type *type) {
  return substitution_count < MOST_SUBSTITUTIONS ? (substitutions[substitution_count++] = type) : give_up();
}

/** `_` is 0, and `0_` is 1. */
static int32_t read_index(int base) {
  int32_t index = 0;
  if (skips('_')) return 0;
  for (; index < MOST_SUBSTITUTIONS && (is_digit(*rest) || (base > 10 && *rest >= 'A' && *rest <= 'Z')); rest++)
    index = index * base + (is_digit(*rest) ? *rest - '0' : *rest - 'A' + 10);
  expect('_');
  return index + 1;
}

static const char *symbol_end;

static Text read_identifier(void) {
  int32_t length = 0;
  while (is_digit(*rest) && length < LONGEST_SYMBOL) length = length * 10 + *rest++ - '0';
  // Rust's hash ends a name that needs more work.
  if (length == 0 || length > symbol_end - rest || (length == 17 && *rest == 'h')) return give_up()->left;
  return (Text){(rest += length) - length, length};
}

static Text read_qualifiers(void) {
  if (*rest == 'r') give_up();
  if (skips('V')) return skips('K') ? TEXT(" const volatile") : TEXT(" volatile");
  return skips('K') ? TEXT(" const") : TEXT("");
}

static const Type *read_substitution(void) {
  if (skips('a')) return named(TEXT("std::allocator"), TEXT("allocator"));
  if (skips('b')) return named(TEXT("std::basic_string"), TEXT("basic_string"));
  if (skips('s')) return named(TEXT("std::string"), TEXT(""));
  if (skips('i')) return named(TEXT("std::istream"), TEXT(""));
  if (skips('o')) return named(TEXT("std::ostream"), TEXT(""));
  int32_t index = read_index(36);
  return index < substitution_count ? substitutions[index] : give_up();
}

static const Type *read_parameter(void) {
  int32_t index = read_index(10);
  return index < parameters->count ? parameters->types[index] : give_up();
}

static const char *const BUILT_IN['z' - 'a' + 1] = {
    "signed char", "bool", "char", "double", "long double", "float", "__float128", "unsigned char", "int",
    "unsigned int", NULL, "long", "unsigned long", "__int128", "unsigned __int128", NULL, NULL, NULL, "short",
    "unsigned short", NULL, "void", "wchar_t", "long long", "unsigned long long", "..."};

static const Type *read_literal(void) {
  if (rest[0] == 'b' && (rest[1] == '0' || rest[1] == '1') && rest[2] == 'E')
    return named((rest += 3)[-2] == '1' ? TEXT("true") : TEXT("false"), TEXT(""));
  static const char CODES[] = "ijlmxy", *const SUFFIXES[] = {"", "u", "l", "ul", "ll", "ull"};
  const char *code = *rest ? strchr(CODES, *rest) : NULL;
  if (!code && !is_digit(*rest) && !strchr("NSachstw", *rest)) return give_up();
  Text type = spelling(single(read_type()));
  Text sign = skips('n') ? TEXT("-") : TEXT(""), digits = read_digits();
  if (digits.length == 0 || !skips('E')) return give_up();
  return named(code ? JOIN(sign, digits, text_at(SUFFIXES[code - CODES])) : JOIN(TEXT("("), type, TEXT(")"), sign, digits),
               TEXT(""));
}

static const Type *read_argument(void) {
  if (!skips('X')) return skips('L') ? read_literal() : read_type();
  const Type *value = read_expression();
  expect('E');
  return value;
}

/** Since clang 18 an argument may follow the declaration of its parameter, which is not shown. */
static bool skips_declaration(void) {
  bool is_pack = skips_both("Tp");
  if (skips_both("Tn")) return read_type();
  return is_pack && give_up();
}

static const Type *read_pack(void) {
  Type *pack = new_type((Type){.shape = PACK});
  for (const Type **last = &pack->inner; !gave_up && !skips('E');) {
    Type *member = new_type(*read_argument());
    member->next = NULL;
    *last = member;
    last = &member->next;
  }
  return pack;
}

static const Type *with_arguments(const Type *name, Own *own) {
  Text list = {};
  if (name->left.length == 0 || name->left.bytes[name->left.length - 1] == '>') return give_up();
  if (own) parameters->count = 0, own->is_template = true;
  while (!gave_up && !skips('E')) {
    bool is_declared = skips_declaration(), is_pack = skips('J');
    const Type *argument = is_pack ? read_pack() : read_argument(), *shown = is_pack ? expansion_of(argument) : argument;
    if (gave_up || (own && parameters->count == MOST_PARAMETERS)) return give_up();
    // LLVM does not expand a pack that was declared.
    if (own) parameters->types[parameters->count++] = is_declared ? shown : argument;
    list = listed(list, shown);
  }
  return named(JOIN(spelling(single(name)), TEXT("<"), list, TEXT(">")), name->base);
}

/** A function's parameters, up to the end of its type or name. */
static Text read_parameter_types(void) {
  Text list = {};
  if (skips('v')) return list;
  do list = listed(list, *rest == 'v' ? give_up() : read_type());
  while (*rest && *rest != 'E' && *rest != '.' && !((*rest == 'R' || *rest == 'O') && rest[1] == 'E'));
  return list;
}

static Text read_operator(void) {
  static const char OPERATORS[][10] = {
      "cl()", "aS=", "ls<<", "eq==", "ix[]", "ne!=", "lt<", "pp++", "de*", "pt->", "pL+=", "pl+", "mi-", "rs>>", "gt>",
      "le<=", "ge>=", "mm--", "ml*", "dv/", "rm%", "an&", "or|", "eo^", "nt!", "co~", "ng-", "ad&", "mI-=", "mL*=",
      "dV/=", "aN&=", "oR|=", "eO^=", "lS<<=", "rS>>=", "aa&&", "oo||", "ss<=>", "nw new", "dl delete"};
  for (size_t at = 0; at < sizeof OPERATORS / sizeof *OPERATORS; at++)
    if (skips_both(OPERATORS[at])) return JOIN(TEXT("operator"), text_at(OPERATORS[at] + 2));
  return give_up()->left;
}

static Text read_lambda(void) {
  // Here `T_` would be one of the lambda's own parameters.
  Parameters *outer = parameters, none;
  none.count = 0;
  parameters = &none;
  Text types = read_parameter_types();
  parameters = outer;
  expect('E');
  Text number = read_digits();
  expect('_');
  return JOIN(TEXT("'lambda"), number, TEXT("'("), types, TEXT(")"));
}

static const Type *read_component(const Type *scope, Own *own) {
  Text name, base = {};
  if (own) own->is_template = false;
  skips('L');
  if (*rest >= '1' && *rest <= '9') {
    base = name = read_identifier();
    if (starts_with(name, TEXT("_GLOBAL__N"))) base = name = TEXT("(anonymous namespace)");
  } else if (skips_both("Ul")) {
    if (own) parameters->count = 0;
    name = read_lambda();
  } else if ((*rest == 'C' && rest[1] >= '1' && rest[1] <= '2') || (*rest == 'D' && rest[1] >= '0' && rest[1] <= '2')) {
    if (!scope || scope->base.length == 0) return give_up();
    name = (rest += 2)[-2] == 'C' ? scope->base : JOIN(TEXT("~"), scope->base);
    if (own) own->has_no_result = true;
  } else name = read_operator();
  while (skips('B')) name = JOIN(name, TEXT("[abi:"), read_identifier(), TEXT("]"));
  return named(scope ? JOIN(spelling(single(scope)), TEXT("::"), name) : name, base);
}

static const Type STD = {.left = {"std", 3}};

static const Type *read_nested_name(Own *own) {
  Text qualifiers = read_qualifiers();
  if (*rest == 'R' || *rest == 'O') qualifiers = JOIN(qualifiers, *rest++ == 'R' ? TEXT(" &") : TEXT(" &&"));
  if (own) own->qualifiers = qualifiers;
  const Type *name = skips_both("St") ? &STD : skips('S') ? read_substitution() : skips('T') ? remembered(read_parameter()) : NULL;
  for (;;) {
    name = name && skips('I') ? with_arguments(name, own) : read_component(name, own);
    if (gave_up || skips('E')) return name;
    remembered(name);
  }
}

static const Type *read_local_name(Own *own) {
  Text function = read_encoding();
  expect('E');
  if (*rest == 's' || *rest == 'd') return give_up();
  Parameters *outer = parameters, inner;
  inner.count = 0;
  parameters = &inner;
  Text entity = read_name(own)->left;
  parameters = outer;
  // A number tells namesakes apart, and is not shown.
  if (rest[0] == '_' && is_digit(rest[1])) rest += 2;
  return named(JOIN(function, TEXT("::"), entity), TEXT(""));
}

static const Type *read_name(Own *own) {
  if (++depth > MOST_DEPTH) return give_up();
  const Type *name;
  if (skips('N')) name = read_nested_name(own);
  else if (skips('Z')) name = read_local_name(own);
  else {
    name = read_component(skips_both("St") ? &STD : NULL, own);
    if (skips('I')) name = with_arguments(remembered(name), own);
  }
  depth--;
  return name;
}

static const Type *read_function_type(Text qualifiers) {
  Text exceptions = skips_both("Do") ? TEXT(" noexcept") : TEXT("");
  expect('F');
  const Type *result = single(read_type());
  Text types = read_parameter_types();
  expect('E');
  Text right = JOIN(TEXT("("), types, TEXT(")"), result->right, qualifiers, exceptions);
  return new_type((Type){.shape = FUNCTION, .left = JOIN(result->left, TEXT(" ")), .right = right});
}

/** A type that later ones may refer to. */
static const Type *read_new_type(void) {
  char code = *rest;
  Text qualifiers = read_qualifiers();
  if (*rest == 'F' || (*rest == 'D' && rest[1] == 'o')) return read_function_type(qualifiers);
  if (qualifiers.length > 0 || skips('P') || skips('R') || skips('O')) return modified(read_type(), code, qualifiers);
  if (skips_both("Dp")) return expansion_of(read_type());
  if (skips('A')) {
    Text bound = read_digits();
    expect('_');
    return array_of(read_type(), bound);
  }
  if (skips('M')) {
    Text owner = spelling(single(read_type()));
    const Type *member = read_type();
    return pointing(member, TEXT(" "), JOIN(owner, TEXT("::*")));
  }
  if (skips('T')) {
    const Type *type = read_parameter();
    return skips('I') ? with_arguments(remembered(type), NULL) : type;
  }
  return code == 'N' || code == 'Z' || code == 'S' || is_digit(code) ? read_name(NULL) : give_up();
}

static const Type *read_type(void) {
  if (*rest >= 'a' && *rest <= 'z' && BUILT_IN[*rest - 'a']) return named(text_at(BUILT_IN[*rest++ - 'a']), TEXT(""));
  if (skips_both("Dn")) return named(TEXT("std::nullptr_t"), TEXT(""));
  if (skips_both("Ds")) return named(TEXT("char16_t"), TEXT(""));
  if (skips_both("Di")) return named(TEXT("char32_t"), TEXT(""));
  if (skips_both("Da")) return named(TEXT("auto"), TEXT(""));
  if (++depth > MOST_DEPTH) return give_up();
  const Type *type;
  if (rest[0] == 'S' && rest[1] != 't') {
    rest++;
    type = read_substitution();
    if (skips('I')) type = remembered(with_arguments(type, NULL));
  } else type = remembered(read_new_type());
  depth--;
  return type;
}

static Text read_encoding(void) {
  Parameters *outer = parameters, inner;
  inner.count = 0;
  parameters = &inner;
  Own own = {};
  Text name = read_name(&own)->left;
  if (*rest && *rest != 'E' && *rest != '.') {
    const Type *result = own.is_template && !own.has_no_result ? single(read_type()) : named(TEXT(""), TEXT(""));
    Text gap = result->left.length > 0 && result->right.length == 0 ? TEXT(" ") : TEXT("");
    Text types = read_parameter_types();
    name = JOIN(result->left, gap, name, TEXT("("), types, TEXT(")"), result->right, own.qualifiers);
  }
  parameters = outer;
  return name;
}

/** The id of the symbol's name, which is the symbol's own if it is plainly not mangled. NONE if this gives up. */
EXPORT("demangle") int32_t demangle(Pool *pool, int32_t id) {
  if (pool->entries[id].demangled) return pool->entries[id].demangled - 1;
  Text symbol = text_of(pool, id);
  if (!starts_with(symbol, TEXT("_Z"))) return starts_with(symbol, TEXT("_R")) ? NONE : id;
  if (symbol.length > LONGEST_SYMBOL) return NONE;
  // Cutting other text by lengths could leave half a character.
  int8_t least = INT8_MAX;
  for (int32_t at = 0; at < symbol.length; at++) least = symbol.bytes[at] < least ? symbol.bytes[at] : least;
  if (least <= ' ') return NONE;

  copy(texts, symbol.bytes, symbol.length);
  symbol_end = memset(texts + symbol.length, 0, 4);
  texts_end = texts + symbol.length + 4;
  rest = texts + 2;
  gave_up = false;
  type_count = substitution_count = depth = 0;
  Text name = read_encoding();
  if (*rest == '.') name = JOIN(name, TEXT(" ("), text_at(rest), TEXT(")"));
  else if (*rest) give_up();
  if (gave_up) return NONE;
  int32_t name_id = intern(pool, name.bytes, name.length);
  pool->entries[id].demangled = name_id + 1;
  return name_id;
}
